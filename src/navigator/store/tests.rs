//! What the C++ tests cannot reach: the clock, and the bytes of one stored tile.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::TileStore;
use super::folder::{Folder, NO_CAP};
use super::record;
use super::throttle::{PERIOD, Throttle, WRITES_PER_PERIOD};

#[test]
fn of_many_poses_the_first_few_are_written_and_then_the_last() {
    let (mut throttle, start) = (Throttle::default(), Instant::now());
    let written = (0..100).filter(|&pose| throttle.admit(7, ([pose; 16], None), start).is_some()).count();
    assert_eq!(written, WRITES_PER_PERIOD as usize);
    assert!(throttle.admit(8, ([200; 16], None), start + PERIOD / 2).is_some());
    assert_eq!(throttle.take_due(start + PERIOD / 2), []);
    assert_eq!(throttle.next_due(), Some(start + PERIOD));
    assert_eq!(throttle.take_due(start + PERIOD), [([99; 16], None)]);
    assert!(throttle.admit(7, ([201; 16], None), start + PERIOD).is_some());
    assert_eq!((throttle.next_due(), throttle.take_all()), (None, Vec::new()));
}

#[test]
fn the_least_recently_used_tiles_go_first() {
    let path = std::env::temp_dir().join(format!("underfoot-lru-{}", std::process::id()));
    let folder = Folder::new(path.clone(), Some(8 * 4096));
    for tile in 0..8 {
        folder.put(&[tile; 16], &[tile]).unwrap();
        let file = File::options().write(true).open(path.join(format!("{tile:02x}").repeat(16) + ".uftile")).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(3600 * (10 - u64::from(tile)))).unwrap();
    }
    assert_eq!(folder.get(&[0; 16]).unwrap(), Some(vec![0]));
    folder.put(&[8; 16], &[8]).unwrap();
    let mut left: Vec<u8> = folder.keys().unwrap().iter().map(|key| key[0]).collect();
    left.sort_unstable();
    fs::remove_dir_all(path).unwrap();
    assert_eq!(left, [0, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn writers_that_share_no_lock_lose_no_tile() {
    let path = std::env::temp_dir().join(format!("underfoot-unlocked-{}", std::process::id()));
    // With no cap, no lock is taken. Half of the keys are written by both.
    let write = |first: u8| {
        (first..first + 160)
            .for_each(|tile| Folder::new(path.clone(), Some(NO_CAP)).put(&[tile; 16], &[tile; 5000]).unwrap())
    };
    std::thread::scope(|scope| {
        scope.spawn(|| write(0));
        write(80);
    });
    let folder = Folder::new(path.clone(), None);
    let whole = (0..240).filter(|&tile| folder.get(&[tile; 16]).unwrap() == Some(vec![tile; 5000])).count();
    let files = fs::read_dir(&path).unwrap().count();
    fs::remove_dir_all(path).unwrap();
    assert_eq!((whole, files), (240, 240));
}

#[test]
fn the_files_of_version_1_open_whole_and_no_damage_to_them_does() {
    let folder = Folder::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/store-1"), None);
    let mut with_navmesh = [0, 0];
    for key in folder.keys().unwrap() {
        let bytes = folder.get(&key).unwrap().unwrap();
        let tile = record::decode(&key, &bytes).unwrap();
        assert!(record::encode(&key, &tile).unwrap() == bytes && record::decode(&[0; 16], &bytes).is_err());
        with_navmesh[usize::from(tile.is_some())] += 1;
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << (at % 8);
            assert!(record::decode(&key, &damaged).is_err() && record::decode(&key, &bytes[..at]).is_err());
        }
    }
    assert!(with_navmesh[0] > 0 && with_navmesh[1] > 0);
}

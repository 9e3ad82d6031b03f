//! What `bake` puts in a store. cpp-tests/tool has a C++ host read one.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Folder, floors, obj};

/// The jumps reach across tiles, and so across the borders between shares.
const BAKE: &str = "bake level.obj --world tile_size=32 --agent radius=0.5 --agent max_jump=6,max_drop=2";

/// Piers with gaps between them, and of different lengths, so that the rows of tiles differ.
fn folder_with_level() -> Folder {
    let pier = |at: u8| [f32::from(at) * 9.5 - 20.0, -15.0, f32::from(at) * 9.5 - 14.0, f32::from(at) * 7.0, 0.0];
    let folder = Folder::new();
    folder.write("level.obj", obj(&floors(&[0, 1, 2, 3].map(pier))));
    folder
}

fn tiles_in(folder: &Folder, store: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder.0.join(store)).unwrap().map(|entry| entry.unwrap().path());
    let tiles = paths.filter(|path| path.extension().is_some_and(|ending| ending == "uftile"));
    tiles.map(|path| (path.file_name().unwrap().into(), fs::read(path).unwrap())).collect()
}

#[test]
fn shares_are_even_and_add_up_to_the_whole() {
    let folder: Folder = folder_with_level();
    let report: Value = folder.report(&format!("{BAKE} --store whole"), 0);
    let (whole, tile_count) = (tiles_in(&folder, "whole"), report["level_tiles"].as_u64().unwrap());
    assert!(whole.len() > 20 && report["written"] == whole.len() && report["already_stored"] == 0);
    for count in [2, 7] {
        let mut joined = BTreeMap::new();
        for number in 1..=count {
            let store = format!("{number}-of-{count}");
            let report: Value = folder.report(&format!("{BAKE} --store {store} --part {number}/{count}"), 0);
            assert!(report["part_tiles"].as_u64().unwrap() - tile_count / count <= 1);
            assert!(tiles_in(&folder, &store).into_iter().all(|(name, bytes)| joined.insert(name, bytes).is_none()));
        }
        assert!(joined == whole);
    }
    assert_eq!(folder.report(&format!("{BAKE} --store none --part 1/1000"), 0)["part_tiles"], 0);
}

#[test]
fn a_second_bake_does_only_what_is_missing_or_damaged() {
    let folder: Folder = folder_with_level();
    let line = format!("{BAKE} --store tiles");
    folder.report(&line, 0);
    let whole = tiles_in(&folder, "tiles");
    let [gone, damaged] = [0, 1].map(|at| folder.0.join("tiles").join(whole.keys().nth(at).unwrap()));
    fs::remove_file(gone).unwrap();
    fs::write(damaged, "damaged").unwrap();
    let report: Value = folder.report(&line, 0);
    assert_eq!([&report["written"], &report["already_stored"]], [2, whole.len() - 2]);
    assert!(tiles_in(&folder, "tiles") == whole);
}

#[test]
fn a_store_that_cannot_be_written_fails_the_bake() {
    let folder: Folder = folder_with_level();
    folder.refuses(&format!("{BAKE} --store level.obj"), 3, "level.obj");
    // A folder stands where a tile belongs.
    folder.report(&format!("{BAKE} --store tiles"), 0);
    let tile: PathBuf = tiles_in(&folder, "tiles").into_keys().next().unwrap();
    folder.write(&format!("blocked/{}/file", tile.display()), "");
    folder.refuses(&format!("{BAKE} --store blocked"), 3, "could not keep every tile");
}

#[test]
fn merged_shares_are_the_whole() {
    let folder: Folder = folder_with_level();
    for flags in ["whole", "a --part 1/2", "b --part 2/2"] {
        folder.report(&format!("{BAKE} --store {flags}"), 0);
    }
    folder.refuses("merge a gone --store all", 3, "gone: there is no such folder");
    assert!(!folder.0.join("all").exists());
    assert_eq!(folder.report("merge a b a --store all", 0)["written"], tiles_in(&folder, "whole").len());
    assert!(tiles_in(&folder, "all") == tiles_in(&folder, "whole"));
}

#[test]
fn a_saved_navmesh_has_every_agent_and_its_jumps() {
    let folder: Folder = folder_with_level();
    let report: Value = folder.report(&format!("{BAKE} --navmesh level.nav"), 0);
    assert_eq!(report["bytes"], folder.read("level.nav").len());
    let navigator = underfoot::Navigator::load(&folder.read("level.nav"), None).unwrap();
    let crosses = |agent| navigator.is_reachable(agent, [-17.0, 0.0, -9.0], [11.0, 0.0, 15.0], &Default::default());
    assert_eq!([crosses(0), crosses(1)], [Ok(false), Ok(true)]);
    folder.refuses(&format!("{BAKE} --navmesh level.nav --part 1/2"), 2, "cannot be used with");
    folder.refuses("bake level.obj --navmesh level.nav --up z", 1, "no navmesh");
    assert_eq!(report["bytes"], folder.read("level.nav").len());
}

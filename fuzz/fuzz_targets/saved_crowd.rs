//! Any bytes as a saved crowd. What is refused must change nothing, and what restores must be safe to update and to save.
#![no_main]

use std::sync::{Arc, LazyLock};

use underfoot::{Crowd, ErrorKind, Navigator, NavigatorOptions};
use underfoot_fuzz::accepted;
use underfoot_fuzz::saved::resealed;

static LEVEL: LazyLock<Arc<Navigator>> = LazyLock::new(|| {
    let mut options = NavigatorOptions::default();
    options.max_search_nodes = 256;
    Navigator::load(include_bytes!("../../tests/formats/crowd-1.ufnav"), Some(&options)).unwrap().into()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let crowd = Crowd::new(Arc::clone(&LEVEL), &Default::default()).unwrap();
    let empty: Vec<u8> = crowd.save().unwrap();
    if let Err(error) = crowd.restore(&resealed(bytes)) {
        assert!(matches!(error.kind(), ErrorKind::Parse | ErrorKind::NotFound), "{error}");
        assert!(crowd.save().unwrap() == empty);
        return;
    }
    for id in 0..24 {
        accepted(crowd.update(0.1));
        accepted(crowd.walker(id));
        accepted(crowd.path(id, |_| {}));
        accepted(if id % 2 == 0 { crowd.finish_link(id) } else { crowd.leave_link(id) });
    }
    crowd.save().unwrap();
});

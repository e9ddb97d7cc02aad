//! `compare` and `export`.

use serde_json::Value;

use crate::support::{Scratch, real_data};

fn deltas(comparison: &Value) -> Vec<f64> {
    let splits = comparison["splits"].as_array().unwrap();
    assert!(!splits.is_empty());
    splits.iter().map(|split| split["delta_s"].as_f64().unwrap()).collect()
}

#[test]
fn a_recording_against_itself_or_its_export_is_level() {
    let scratch = Scratch::new();
    for sim in ["platformer", "racer"] {
        scratch.json(&format!("run {sim} --steps 4000 --out run.tick"));
        scratch.json("export run.tick --out run.csv");
        for other in ["run.tick", "run.csv"] {
            let deltas = deltas(&scratch.json(&format!("compare run.tick {other}")));
            assert!(deltas.iter().all(|&delta| delta == 0.0), "{sim} against {other}: {deltas:?}");
        }
    }
    let lap_for_lap = deltas(&scratch.json("compare run.tick run.csv --lap-a 2 --lap-b 2"));
    assert!(lap_for_lap.iter().all(|&delta| delta == 0.0), "{lap_for_lap:?}");
}

#[test]
fn a_slower_lap_file_is_behind() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "time,distance\n0,0\n10,500\n20,1000\n");
    scratch.write("b.csv", "Time [ms];Distance [km]\n0;0\n11000;0,5\n23000;1\n");
    let comparison = scratch.json("compare a.csv b.csv --at 250 --at 1000");
    assert_eq!((deltas(&comparison), &comparison["origin"]), (vec![0.5, 3.0], &"absolute".into()));
    assert_eq!(deltas(&scratch.json("compare b.csv a.csv --at 1000")), [-3.0]);
    assert!(scratch.text("compare a.csv b.csv").contains("+3.000"));
}

#[test]
#[ignore = "needs the folder named by TICKSCOPE_REAL_DATA"]
fn real_laps_give_the_expected_splits() {
    let (scratch, folder) = (Scratch::new(), real_data());
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let pairs = expected["laps"].as_array().unwrap();
    assert_eq!(pairs.len(), 3);
    for pair in pairs {
        for side in ["a", "b"] {
            std::fs::copy(folder.join(pair[side].as_str().unwrap()), scratch.path("copy")).unwrap();
            std::fs::rename(scratch.path("copy"), scratch.path(&format!("{side}.csv"))).unwrap();
        }
        let splits = pair["splits"].as_array().unwrap();
        let at: String =
            splits.iter().map(|split| format!(" --at {}", split["distance"])).collect();
        let found = scratch.json(&format!("compare a.csv b.csv{at}"));
        assert_eq!((&found["origin"], deltas(&found).len()), (&pair["origin"], splits.len()));
        for (found, wanted) in deltas(&found).into_iter().zip(deltas(pair)) {
            assert!((found - wanted).abs() <= 0.003, "{}: {found} is not {wanted}", pair["a"]);
        }
    }
}

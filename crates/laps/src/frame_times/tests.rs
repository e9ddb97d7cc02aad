use super::*;

const DESKTOP: &str = "\u{feff}Application,ProcessID,SwapChainAddress,Dropped,msBetweenPresents
dwm.exe,1,0xA1,0,16.6\ndwm.exe,1,0xA1,0,16.6\ndwm.exe,1,0xA1,0,16.6\ndwm.exe,1,0xA1,0,16.6
game.exe,2,0xB1,0,99.0\ngame.exe,2,0xB2,0,8.5\ngame.exe,2,0xB2,1,NA\ngame.exe,2,0xB2,0,9.5
tool.exe,3,0xC1,0,937.0\n";

fn read(text: &str, process: Option<&str>) -> Result<Capture, String> {
    capture_of(&Table::read(text.as_bytes(), TextColumns::Keep).unwrap(), "test".into(), process)
}

fn lengths_ms(capture: &Capture) -> Vec<f64> {
    capture.frames_ns.iter().map(|&ns| (ns as f64 / 1e3).round() / 1e3).collect()
}

#[test]
fn the_busiest_swap_chain_is_taken_but_never_the_compositor() {
    let capture = read(DESKTOP, None).unwrap();
    assert_eq!(lengths_ms(&capture), [8.5, 9.5]);
    assert!(capture.origin.ends_with("game.exe at 0xB2, out of 4 swap chains"), "{capture:?}");
    assert!(capture.warnings[0].contains("left out 1 row"));
    assert!(
        read("Application,Id,FrameTime\ndwm.exe,1,16\n", None).unwrap_err().contains("compositor")
    );
}

#[test]
fn a_process_can_be_asked_for() {
    for name in ["tool.exe", "TOOL", "3"] {
        assert_eq!(lengths_ms(&read(DESKTOP, Some(name)).unwrap()), [937.0]);
    }
    let refusal = read(DESKTOP, Some("quake")).unwrap_err();
    assert_eq!(refusal, "it has no process quake, only dwm.exe, game.exe, tool.exe");
}

#[test]
fn every_layout_gives_the_same_frames() {
    for text in [
        "//GameName=a.exe\nApplication,TimeInSeconds,MsBetweenPresents\na.exe,0,16.5\na.exe,0.03325,33.25\na.exe,0.04125,8\n",
        "Application,CPUStartQPC,FrameTime,CPUBusy\na.exe,10,16.5,1\na.exe,20,33.25,1\na.exe,30,8,1\n",
        "Application,CPUStartQPC,CPUBusy,CPUWait,GPUBusy\na.exe,10,16,0.5,1\na.exe,20,3,30.25,1\na.exe,30,8,0,1\n",
        "Frame, Time (ms)\n    1,     0.000\n    2,    16.500\n    3,    49.750\n    4,    57.750\n",
        "Frame;Time (ms)\r\n1;0\r\n2;16,5\r\n3;49,75\r\n4;57,75\r\n",
        "16.5\n33.25\n8\n",
        "16,5\n33,25\n8\n",
        "16.5, 33.25, 8\n",
        "frame,ms\n1,16.5\n2,33.25\n3,8\n",
        "frame,score,dt\n1,7,0.0165\n2,9,0.03325\n3,4,0.008\n",
        "level,frame_time_us,enemies\ncave,16500,3\ncave,33250,4\ncave,8000,4\n",
        "timestamp,x\n100.0,1\n100.0165,5\n100.04975,2\n100.05775,2\n",
        "os,cpu,gpu\nArch,A,B\nfps,frametime,cpu_load,elapsed\n60,16.5,5,16500000\n30,33.25,5,49750000\n125,8,5,57750000\n",
    ] {
        let capture = read(text, None).unwrap();
        assert_eq!(lengths_ms(&capture), [16.5, 33.25, 8.0], "{text}");
        assert!(!capture.is_sampled, "{text}");
    }
}

#[test]
fn a_log_taken_at_intervals_says_that_it_is_sampled() {
    let rows: String = (1..=20).map(|row| format!("60,16.7,5,{}\n", row * 100_000_000)).collect();
    let text = format!("os,cpu,gpu\nArch,A,B\nfps,frametime,cpu_load,elapsed\n{rows}");
    let capture = read(&text, None).unwrap();
    assert!(capture.is_sampled);
    assert!(capture.warnings[0].contains("sampled every 100 ms"), "{:?}", capture.warnings);
}

#[test]
fn a_table_with_no_frame_times_is_refused() {
    assert!(read("speed,gear\n1,2\n5,3\n", None).unwrap_err().contains("among speed, gear"));
    assert!(read("Frame,Time (ms)\n1,\n2,\n", None).unwrap_err().contains("holds no numbers"));
    assert!(read("0\n0\n", None).unwrap_err().contains("0 ms on average"));
}

#[test]
fn generated_frames_are_left_out_and_no_time_is_lost() {
    for (header, rows) in [
        // They repeat the `Present` call of a real frame.
        ("MsBetweenPresents", "AMD AFMF,20|Application,20|AMD AFMF,30|Application,30"),
        ("TimeInQPC,MsBetweenPresents", "Application,1,20|AMD_AFMF,1,20|Application,2,30"),
        // They have calls of their own.
        ("MsBetweenPresents", "Intel XeSS-FG,8|Application,12|Unknown,9|Unknown,8|Application,13"),
        (
            "TimeInQPC,MsBetweenPresents",
            "Intel XeSS-FG,1,10|Application,2,10|Intel XeSS-FG,3,15|Application,4,15",
        ),
        // Another column has the game's own frames.
        (
            "MsBetweenPresents,MsBetweenAppStart",
            "Intel XeSS-FG,10,NA|Application,10,20|Intel XeSS-FG,15,NA|Application,15,30",
        ),
        ("FrameTime", "Intel XeSS-FG,0|Application,20|Repeated,NA|NotSet,30"),
    ] {
        let rows: String = rows.split('|').map(|row| format!("a.exe,7,{row}\n")).collect();
        let text = format!("Application,ProcessID,FrameType,{header}\n{rows}");
        let capture = read(&text, None).unwrap();
        assert_eq!(lengths_ms(&capture), [20.0, 30.0], "{text}");
        assert!(matches!(&capture.warnings[..], [only] if only.contains("generated frame")));
    }
    let home_made = read("frame,frame_type,ms\n1,menu,20\n2,level,30\n3,level,9\n", None).unwrap();
    assert_eq!(lengths_ms(&home_made), [20.0, 30.0, 9.0]);
}

#[test]
fn the_frame_rate_decides_the_unit_of_a_frame_time() {
    for (fps, frametime, ms) in [(2000, "500", 0.5), (6250, "0.16", 0.16), (2, "500", 500.0)] {
        let row = |number| format!("{fps},{frametime},{}\n", f64::from(number) * ms * 1e6);
        let text = format!("fps,frametime,elapsed\n{}", String::from_iter((1..=9).map(row)));
        let capture = read(&text, None).unwrap();
        assert_eq!((lengths_ms(&capture), capture.is_sampled), (vec![ms; 9], false), "{text}");
    }
}

#[test]
fn a_log_of_frame_rates_plays_for_as_long_as_it_lasted() {
    for text in [
        "time,fps\n0,50\n1,20\n2,0\n3,50\n",
        "time,fps\n0,50\n1000,20\n2000,0\n3000,50\n",
        "Time (s),Frame rate\n7,50\n8,20\n9,0\n10,50\n",
    ] {
        let capture = read(text, None).unwrap();
        let expected = [&[20.0; 50][..], &[50.0; 20], &[1000.0], &[20.0; 50]].concat();
        assert_eq!(lengths_ms(&capture), expected, "{text}");
        assert!(capture.is_sampled && capture.warnings.last().unwrap().contains("every 1,000 ms"));
    }
    let every_frame = read("time,fps\n0,50\n20,50\n41,48\n60,52\n", None).unwrap();
    assert_eq!((lengths_ms(&every_frame), every_frame.is_sampled), (vec![20.0, 21.0, 19.0], false));
    assert!(read("time_s,fps\n0,60\n1e9,60\n", None).unwrap_err().contains("limit of 10,000,000"));
}

#[test]
fn rows_without_a_frame_time_are_counted() {
    for (text, warning) in [
        ("20, oops, 30, 9\n", "left out 1 row"),
        ("ms\n20\nNaN\nNaN\n30\n9\n", "2 rows"),
        ("frame,ms,scene\n0,#DIV/0!,menu\n1,20,menu\n2,30,menu\n3,9,menu\n", "left out 1 row"),
    ] {
        let capture = read(text, None).unwrap();
        assert_eq!(lengths_ms(&capture), [20.0, 30.0, 9.0]);
        assert!(capture.warnings.iter().any(|it| it.contains(warning)), "{capture:?}");
    }
}

#[test]
fn json_is_read_as_capframex_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let open_json = |text: &str| {
        let path = folder.path().join("capture.txt");
        std::fs::write(&path, text).unwrap();
        open(&path, None).map(|schedule| schedule.capture().unwrap().clone())
    };
    let text = r#" {"Info": {"ProcessName": "a.exe"}, "Runs": [
        {"CaptureData": {"MsInPresentAPI": [1, 1, 1], "MsBetweenPresents": [20, "NaN", 30.5]}},
        {"CaptureData": {"MsBetweenPresents": [4, 5], "FrameType": ["Intel XeSS-FG", "Application"]}}
    ]}"#;
    let capture = open_json(&format!("\u{feff}{text}")).unwrap();
    assert_eq!(lengths_ms(&capture), [20.0, 30.5, 9.0]);
    assert_eq!((capture.process.as_deref(), capture.warnings.len()), (Some("a.exe"), 3));

    assert_eq!(lengths_ms(&open_json("[20, 30.5, 9]").unwrap()), [20.0, 30.5, 9.0]);

    for other in [&text[..150], "{\n\"ms\": [\n16,\n17\n]}", "[{\"ms\": 16},\n{\"ms\": 17}]"] {
        assert!(open_json(other).unwrap_err().cause.contains("not a whole CapFrameX capture"));
    }
    assert!(open_json(r#"{"Runs": []}"#).unwrap_err().cause.contains("holds no numbers"));
}

/// A session that starts at second `start` of a minute. Each row is a rate and a slowest frame.
fn afterburner_session(start: usize, per_second: usize, names: &str, rows: &[&str]) -> String {
    let stamp = |row: usize| format!("31-12-2024 18:30:{:02}", start + row / per_second);
    let first = stamp(0);
    let values =
        rows.iter().enumerate().map(|(row, cells)| format!("80, {}, {cells}\n", stamp(row)));
    format!(
        "00, {first}, Hardware monitoring log v1.6 \n01, {first}, A GPU\n02, {first}, {names}\n\
         03, {first}, 0   ,°C   ,0.000   ,100.000   ,10\n{}",
        String::from_iter(values)
    )
}

#[test]
fn afterburner_plays_each_poll_at_its_rate_with_its_slowest_frame() {
    let rows = ["60.0,N/A  ,0.0", "61.0,5.000,400.000", "62.0,0.000,0.0", "63.0,4.000,250.000"];
    let text = afterburner_session(0, 1, "GPU temperature ,Framerate   ,Frametime  ", &rows)
        + &afterburner_session(40, 2, "Framerate", &["9.0", "9.0", "4.0", "2.0", "4.0"]);
    let expected = [&[400.0][..], &[150.0; 4], &[250.0; 6], &[500.0], &[250.0; 2]].concat();
    for text in [
        text.clone(),
        text.replace('\n', "\r\n"),
        text.replace(',', ";").replace(".0", ",0"),
        text.replace(',', "\t").replace("\n0", "\n"),
    ] {
        let capture = read(&text, None).unwrap();
        assert_eq!((lengths_ms(&capture), capture.is_sampled), (expected.clone(), true), "{text}");
    }
    let no_rate = afterburner_session(0, 1, "GPU temperature", &["60", "61"]);
    assert!(read(&no_rate, None).unwrap_err().contains("logged no Framerate"));
}

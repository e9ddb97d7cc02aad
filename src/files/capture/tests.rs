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

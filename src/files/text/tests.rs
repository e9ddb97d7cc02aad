use super::*;

#[test]
fn text_comes_back_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.ron");
    fs::write(&path, "\u{feff}(é: 1)\r\n").unwrap();
    assert_eq!(read_ron(&path).unwrap(), "\u{feff}(é: 1)\r\n");
}

#[test]
fn each_wrong_kind_of_file_has_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.ron");
    let cause = |path| read_ron(path).unwrap_err().cause;
    assert_eq!(cause(folder.path()), "a folder, not a file");
    let missing = read_ron(&path).unwrap_err().to_string();
    assert_eq!(missing, format!("{}: no such file or folder", path.display()));

    for (bytes, expected) in [
        (&b""[..], "the file is empty"),
        (b" \n", "the file is empty"),
        (b"\x89PNG", "not UTF-8 text, as a RON file must be"),
        (b"tick\0\0", "not UTF-8 text, as a RON file must be"),
        (b"\xff\xfe(\0)\0", "saved as UTF-16; save it as UTF-8"),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(cause(&path), expected);
    }
    File::create(&path).unwrap().set_len(MAX_BYTES as u64 + 1).unwrap();
    assert_eq!(cause(&path), "larger than the limit of 16 MiB for RON");
}

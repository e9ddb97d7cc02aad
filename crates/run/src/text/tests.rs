use std::fs;

use super::*;

#[test]
fn text_comes_back_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.ron");
    fs::write(&path, "\u{feff}(é: 1)\r\n").unwrap();
    assert_eq!(read_ron(&path).unwrap(), "\u{feff}(é: 1)\r\n");
}

#[test]
fn utf16_is_read_in_both_byte_orders_with_or_without_a_mark() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("config.ron"), "(name: \"é 🎮\", speed: 1)\r\n");
    for mark in ["", BYTE_ORDER_MARK] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = format!("{mark}{text}").encode_utf16().flat_map(order).collect();
            fs::write(&path, bytes).unwrap();
            assert_eq!(read_ron(&path).unwrap(), text);
        }
    }
}

#[test]
fn the_decoding_reader_removes_a_mark_and_keeps_latin_1() {
    for file in [&b"\xef\xbb\xbfcaf\xe9"[..], b"caf\xe9"] {
        let mut bytes = Vec::new();
        decoding_reader(file).read_to_end(&mut bytes).unwrap();
        assert_eq!(bytes, b"caf\xe9");
    }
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
        (b"\x89PNG", "not UTF-8 text or UTF-16 text, as a RON file must be"),
        (b"tick\0\0", "not UTF-8 text or UTF-16 text, as a RON file must be"),
        (b"\xff\xfe", "the file is empty"),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(cause(&path), expected);
    }
    File::create(&path).unwrap().set_len(MAX_BYTES as u64 + 1).unwrap();
    assert_eq!(cause(&path), "larger than the limit of 16 MiB for RON");
}

use super::*;

fn read(text: impl AsRef<[u8]>) -> Result<Table, TableError> {
    Table::read(text.as_ref(), TextColumns::Keep)
}

fn numbers(table: &Table, column: usize) -> &Numbers {
    let Cells::Numbers(numbers) = &table.columns[column].cells else { panic!("not numbers") };
    numbers
}

fn names(table: &Table) -> Vec<&str> {
    table.columns.iter().map(|column| column.name.as_str()).collect()
}

#[test]
fn cells_are_read_however_they_are_spelled() {
    for (cell, value) in [
        ("0.09144338512092887", 0.091_443_385_120_928_87),
        ("-1.5E+3", -1500.0),
        ("−2,5", -2.5),
        ("1.234.567,5", 1_234_567.5),
        ("1,234.5", 1234.5),
        ("1\u{202f}234,5", 1234.5),
        ("45 %", 45.0),
        ("TRUE", 1.0),
        ("1:23.5", 83.5),
        ("1:02:03,25", 3723.25),
        ("1:23:500", 83.5),
        ("1 days 00:01:23.500000", 86_483.5),
        ("-1 days +23:59:59.500000", -0.5),
        ("PT1M23.5S", 83.5),
        ("1970-01-02 00:00:01.5", 86_401.5),
        ("1970-01-02T01:00:01.5+01:00", 86_401.5),
        ("3/4/2025 1:00:01 PM", 46_801.0),
        ("Mar 4, 2025 00:00:01.5", 1.5),
    ] {
        let table = read(format!("a;b\n1;{cell}\n")).unwrap();
        assert_eq!(numbers(&table, 1).values, [value], "{cell}");
    }
}

#[test]
fn an_ambiguous_comma_follows_the_rest_of_the_file_or_is_reported() {
    let second = |text| {
        let table = read(text).unwrap();
        (numbers(&table, 1).values[0], table.warnings.len())
    };
    assert_eq!(second("a\tb\n0,5\t1,234\n"), (1.234, 0));
    assert_eq!(second("a\tb\n0.5\t1,234\n"), (1234.0, 0));
    assert_eq!(second("a;b\n0,5;1.234\n"), (1234.0, 0));
    assert_eq!(second("a;b\n5;1,234\n"), (1.234, 1));
}

#[test]
fn text_columns_are_kept_beside_ragged_rows_and_comments() {
    let table = read("//Game=x\napp,ms,note\ngame,16.5,hi\ndwm,8\ngame,17\n").unwrap();
    assert_eq!(names(&table), ["app", "ms", "note"]);
    let Cells::Text { words, rows } = &table.columns[0].cells else { panic!("not text") };
    assert_eq!(words[rows[0] as usize], "game");
    assert_eq!(rows, &[0, 1, 0]);
}

#[test]
fn a_bare_list_is_one_column() {
    for text in ["16.5\n17.25\n", "16,5\r\n17,25\r\n", "ms\n16,5\n17,25\n"] {
        let table = read(text).unwrap();
        assert_eq!(numbers(&table, 0).values, [16.5, 17.25], "{text}");
    }
}

#[test]
fn what_is_not_read_is_reported() {
    let table = read("a,b,c\n1,2,3\n2,oops,3\npit stop\n3,4,5\n4,5,6\n5,6").unwrap();
    assert_eq!(table.rows, 4);
    let unreadable = Unreadable { count: 1, first_line: 3, first_text: "oops".to_owned() };
    assert_eq!(numbers(&table, 1).unreadable, Some(unreadable));
    assert_eq!(
        table.warnings,
        [
            "left out the last row, which is cut short",
            "skipped 1 row without numbers, starting on line 4"
        ]
    );
}

#[test]
fn a_bad_cell_in_the_first_row_does_not_make_it_the_header() {
    for first in ["0,#DIV/0!,menu", "0,oops,menu", "#REF!,16,menu"] {
        let table = read(format!("frame,ms,scene\n{first}\n1,16,game\n2,17,game\n")).unwrap();
        assert_eq!((names(&table), table.rows), (vec!["frame", "ms", "scene"], 3), "{first}");
    }
}

#[test]
fn rows_of_nan_are_counted_and_empty_rows_are_not() {
    for text in ["ms\nNaN\n16\n\nnull\n17\n", "\nNaN\n16\n\n#NUM!\n17\n"] {
        let warnings = read(text).unwrap().warnings;
        assert_eq!(warnings, ["skipped 2 rows without numbers, starting on line 2"], "{text}");
    }
}

#[test]
fn lines_are_numbered_as_an_editor_numbers_them() {
    let lines = ["a,b", "", "1,2", "3,\"4", "\"", "", "", "5,x", "6,7", "8,9"];
    for ending in ["\n", "\r\n"] {
        let table = read(lines.join(ending)).unwrap();
        assert_eq!(numbers(&table, 1).unreadable.as_ref().unwrap().first_line, 8, "{ending:?}");
    }
    let table = read("a,b\r1,2\r3,4\r5,x").unwrap();
    assert_eq!(numbers(&table, 1).unreadable.as_ref().unwrap().first_line, 4);
}

#[test]
fn names_are_decoded_and_lose_control_characters() {
    let table = read(b"T\xb0 water,\"a\x1b[2J\nb\"\n1,2\n").unwrap();
    assert_eq!(names(&table), ["T° water", "a[2J b"]);
}

#[test]
fn a_file_longer_than_its_head_is_read_to_the_end() {
    let rows: String = (0..120_000).map(|row| format!("{row},0.25\n")).collect();
    let text = format!("a,b\n{rows}");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let table = read(bytes).unwrap();
        assert!(numbers(&table, 0).values.iter().copied().eq((0..120_000).map(f64::from)));
    }
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let wide = |columns| format!("{}\n{}\n", "name,".repeat(columns), "1,".repeat(columns));
    assert_eq!(read(wide(MAX_COLUMNS)).unwrap().columns.len(), MAX_COLUMNS);
    for (text, cause) in [
        (" \n".to_owned(), "empty"),
        ("PK\x03\x04\0\0zip".to_owned(), "not text"),
        ("time,distance\n".to_owned(), "no rows"),
        (wide(MAX_COLUMNS + 1), "4,096"),
        (wide(300_000), "4,096"),
        (wide(4000) + &"1,2\n".repeat(5000), "far shorter"),
        (format!("a,b\n1,2\n3,4\n{}", "x".repeat(3 << 20)), "1 MiB"),
        (
            format!("a,b\n1,2\n3,4\n5,\"{}", "6,7\n".repeat(1 << 19)),
            "line 4 is longer than the limit",
        ),
        ("a,b\n0,5,1,5\n1,0,2,5\n".to_owned(), "line 2 has 4 cells under 2 names"),
        ("a,b\n1,2\n3,\"4\n5,6\n7,8\n9,9\n".to_owned(), "line 3"),
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message} should mention {cause}");
    }
}

#[test]
fn a_folder_and_a_huge_file_are_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        Table::open(folder.path(), TextColumns::Skip).unwrap_err().to_string().contains("folder")
    );
    let huge = folder.path().join("huge.csv");
    std::fs::File::create(&huge).unwrap().set_len(MAX_BYTES + 1).unwrap();
    assert!(matches!(Table::open(&huge, TextColumns::Skip), Err(TableError::TooLarge)));
}

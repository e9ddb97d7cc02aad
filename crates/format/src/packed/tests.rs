use proptest::prelude::*;

use super::*;

/// A line of any slope, with noise of `bits` bits that takes at most `kinds` values.
fn column((base, slope, bits, kinds): (u64, u64, u32, u64)) -> impl Fn(usize) -> u64 {
    move |row| {
        let noise = crate::hashing::hash_of(&(row as u64 % kinds)).unbounded_shr(64 - bits);
        base.wrapping_add(slope.wrapping_mul(row as u64)).wrapping_add(noise)
    }
}

fn shapes() -> impl Strategy<Value = (u64, u64, u32, u64)> {
    let edges = || prop_oneof![any::<u64>(), Just(0), Just(1), Just(u64::MAX), Just(1 << 63)];
    (edges(), edges(), 0..=64_u32, prop_oneof![1..300_u64, Just(u64::MAX)])
}

proptest! {
    #![proptest_config(tickscope_fixtures::seeded_cases(128))]

    #[test]
    fn any_numbers_read_back_exactly(
        shapes in prop::collection::vec(shapes(), 1..4),
        shift in prop_oneof![Just(0), 0..64],
    ) {
        let shifted = |shape| move |row| column(shape)(row) << shift;
        let columns: Vec<_> = shapes.into_iter().map(shifted).collect();
        let mut table = PackedTable::new(columns.len());
        (0..2 * BLOCK_ROWS + 1).for_each(|row| table.push(columns.iter().map(|it| it(row))));
        for (index, column) in columns.iter().enumerate() {
            prop_assert!((0..table.len()).all(|row| table.row(row).get::<u64>(index) == column(row)));
        }
    }
}

#[test]
fn a_column_takes_the_bits_that_its_numbers_need() {
    let bits_a_row = |number: &dyn Fn(usize) -> u64| {
        let mut table = PackedTable::new(1);
        (0..4 * BLOCK_ROWS + 1).for_each(|row| table.push([number(row)]));
        table.bytes() * 8 / table.len()
    };
    assert_eq!(bits_a_row(&|_| u64::MAX), 0);
    assert_eq!(bits_a_row(&|row| 5000 - row as u64), 0);
    assert_eq!(bits_a_row(&|row| row as u64 * 1_000_000_000 / 60), 1);
    assert_eq!(bits_a_row(&|row| [-1.0, 0.0, 0.2, 1.0_f32][row % 4].to_number()), 2);
    assert_eq!(bits_a_row(&|row| column((0, 0, 20, u64::MAX))(row) << 29), 20);
    assert_eq!(bits_a_row(&column((0, 0, 64, u64::MAX))), 64);
}

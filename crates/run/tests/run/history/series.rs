use proptest::prelude::*;
use tickscope_fixtures::seeded_cases;
use tickscope_run::series::{Series, StepSeries};

use super::played;

#[test]
fn a_lone_peak_shows_at_every_zoom() {
    let series: Series =
        (0..100_000).map(|index| if index == 61_234 { 570.0 } else { 0.0 }).collect();
    for reach in [1, 7, 250, 251, 4_000, 38_000, 61_234] {
        let points =
            series.lines(61_234 - reach..61_235 + reach, 500, |index| index as f64).concat();
        assert_eq!(points.iter().map(|[_, y]| *y).reduce(f64::max), Some(570.0));
        assert!(points.len() <= 1002);
    }
}

#[test]
fn a_gap_breaks_the_line_and_keeps_its_neighbours() {
    let series: Series = [1.0, 2.0, f64::NAN, 4.0].into_iter().collect();
    assert_eq!(
        series.lines(0..4, 500, |index| index as f64),
        [vec![[0.0, 1.0], [1.0, 2.0]], vec![[3.0, 4.0]]]
    );
}

#[test]
fn a_series_drops_what_another_line_does_not_share() {
    let (a, b) =
        (played("60", "Until(300)"), played("60", r#"Until(200), Tap("Hit"), Until(250)"#));
    let mut steps = StepSeries::default();
    steps.missing(&a).for_each(|_| steps.push(&a, 0.0));
    assert_eq!(steps.missing(&a), 301..301);
    assert_eq!(steps.missing(&b), 192..251);
}

proptest! {
    #![proptest_config(seeded_cases(64))]

    #[test]
    fn the_pyramid_agrees_with_a_plain_scan(
        values in prop::collection::vec(-1e6..1e6_f64, 1..900),
        (cut, from, to) in (0..900_usize, 0..900_usize, 0..900_usize),
    ) {
        let mut series: Series = values.iter().map(|value| -value).collect();
        series.truncate(cut);
        values.iter().for_each(|&value| series.push(value));
        let range = from.min(to).min(series.values().len())..from.max(to).min(series.values().len());
        let (extent, plain) = (series.extent(range.clone()), range.map(|index| series.at(index)));
        prop_assert_eq!(extent.min, plain.clone().fold(f64::INFINITY, f64::min));
        prop_assert_eq!(extent.max, plain.fold(f64::NEG_INFINITY, f64::max));
    }

    #[test]
    fn each_bucket_of_a_line_spans_the_samples_in_it(
        values in prop::collection::vec(-1e6..1e6_f64, 2..3000),
        (from, pixels) in (0..3000_usize, 1..9_usize),
    ) {
        let (series, from) = (values.iter().copied().collect::<Series>(), from % values.len());
        let points = series.lines(from..values.len(), pixels, |index| index as f64).concat();
        prop_assert!(points[0][0] <= from as f64 && points.len() <= 2 * pixels + 2);
        prop_assert_eq!(points[points.len() - 1][0], (values.len() - 1) as f64);
        for bucket in points.chunks(2) {
            let ([first, one], [last, other]) = (bucket[0], bucket[bucket.len() - 1]);
            let plain = values[first as usize..=last as usize].iter().copied();
            prop_assert_eq!(one.min(other), plain.clone().fold(f64::INFINITY, f64::min));
            prop_assert_eq!(one.max(other), plain.fold(f64::NEG_INFINITY, f64::max));
        }
    }
}

#[test]
fn a_mean_equals_a_plain_one_also_after_a_truncation() {
    let mut series: Series = (0..700).map(f64::from).collect();
    series.truncate(37);
    (0..300).for_each(|index| series.push(f64::from(index * index % 11)));
    for start in 0..337 {
        for end in (start + 1..360).step_by(7) {
            let values = &series.values()[start..end.min(337)];
            assert_eq!(series.mean(start..end), values.iter().sum::<f64>() / values.len() as f64);
        }
    }
    assert!(series.mean(400..500).is_nan());
}

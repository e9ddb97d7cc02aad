//! Pins the bytes of format 2, and tests what it adds to format 1.

use std::sync::Arc;

use tickscope_engine::sim::{Paint, Scene};
use tickscope_fixtures::{piloted, platformer, racer, toy};
use tickscope_format::{
    chunks::{
        Chunk, ChunkReader, ChunkWriter, types as stored,
        types::{FIRST_NEEDED_TAG, IndexEntry, LogSource, STATES_TAG, States, TAGS},
    },
    entry::{Entry, StateChange},
    exec::Exec,
    stored::{BlockBuilder, SceneDetail},
    tree::{Value, tree_of},
};
use tickscope_run::{
    branch::Branch,
    job::Progress,
    recipe::Recipe,
    recording::{
        Journal, open, save,
        test_files::{bytes_of, open_bytes, open_paged, plain},
    },
    run::{NamedBranch, Run},
    source::{Sources, store_states},
    stored::{DecodedBlock, StoredTrees},
};

#[test]
fn each_new_chunk_has_the_bytes_in_the_manual() {
    let game = stored::Game { name: "g".into(), ..(*toy().info).clone().into() };
    let (first_row, execs, block) = (3, 4, vec![9]);
    let states =
        States { branch: 1, first_exec: 2, first_row, execs, has_whole_scenes: true, block };
    let source = LogSource::Recipe(2);
    let recipe =
        stored::Recipe { source, entries: 3, pilot_again: true, is_dropped: false, steps: 4 };
    let set = stored::Entry::Set { path: "p".into(), value: "v".into() };
    let entries = vec![set, stored::Entry::Load([0].into())];
    let start = stored::Entry::Start { number: 7, is_again: true };
    let numbering = vec![
        start,
        stored::Entry::Skip(2),
        stored::Entry::Recount,
        stored::Entry::Rate(2.5),
        stored::Entry::Input("w".into()),
    ];
    let input =
        stored::ExactInput { seat: 2, is_axis: true, name: "a".into(), values: vec![(3, 2.5)] };
    let listed =
        IndexEntry { tag: 1, payload_bytes: 2, execs: 3, first_exec: 4, has_changes: true };
    let [arguments, inputs_read, ignored] = ["a", "i", "x"].map(|it| vec![it.into()]);
    let external = Chunk::External { arguments, inputs_read, screen: Some([2, 3]), ignored };
    let chunks: [(Chunk, &[u8]); 13] = [
        (Chunk::Index(vec![listed]), &[7, 1, 1, 2, 3, 4, 1]),
        (Chunk::States(states), &[STATES_TAG, 1, 2, 3, 4, 1, 1, 9]),
        (Chunk::Lines(vec![(5, "a".into())]), &[9, 1, 5, 1, b'a']),
        (Chunk::Captured, &[10]),
        (Chunk::FirstHash([1; 8]), &[12, 1, 1, 1, 1, 1, 1, 1, 1]),
        (Chunk::Recipe { branch: 5, recipe: Some(recipe) }, &[13, 5, 1, 1, 2, 3, 1, 0, 4]),
        (Chunk::RecipeLog { branch: 5, entries }, &[14, 5, 2, 8, 1, b'p', 1, b'v', 9, 1, 0]),
        (
            Chunk::RecipeLog { branch: 5, entries: numbering },
            &[14, 5, 5, 10, 7, 1, 11, 2, 12, 13, 0, 0, 0, 0, 0, 0, 4, 64, 14, 1, b'w'],
        ),
        (Chunk::Inputs(vec![input]), &[15, 1, 2, 1, 1, b'a', 1, 3, 0, 0, 0, 0, 0, 0, 4, 64]),
        (external, &[16, 1, 1, b'a', 1, 1, b'i', 1, 2, 3, 1, 1, b'x']),
        (Chunk::Save { name: "s".into(), contents: vec![7] }, &[17, 1, b's', 1, 7]),
        (Chunk::Picture { exec: 4, screen: [2, 3], jpeg: vec![7] }, &[18, 4, 2, 3, 1, 7]),
        (Chunk::Base(vec![7]), &[TAGS - 1, 1, 7]),
    ];
    chunks.iter().for_each(|(chunk, bytes)| assert_eq!(plain(chunk), *bytes));
    assert_eq!((STATES_TAG, TAGS), (8, 20));
    assert!(plain(&Chunk::GameChanged(game)).starts_with(&[11, 1, b'g']));
}

#[test]
fn a_block_of_states_has_the_bytes_in_the_manual() {
    let (mut builder, mut scene) = (BlockBuilder::new(SceneDetail::Whole), Scene::default());
    scene.label([0.0, 0.0], "hi", Paint::Solid);
    for x in [10, 13, 16, 19] {
        builder.push(&tree_of(&[x]).unwrap(), Some(&scene));
    }
    let block = builder.take().unwrap();
    let bytes = block.bytes().unwrap();
    let (outline, pages): (&[u8], Vec<(u32, &[u8])>) = postcard::from_bytes(&bytes).unwrap();
    let inflate = |bytes| miniz_oxide::inflate::decompress_to_vec(bytes).unwrap();
    let expected: [&[u8]; 10] = [
        b"\x04\x02hi\x05state\x05scene\x05Label\x09",
        &[0, 10, 0, 1, 2, 2, 4, 0, 1, 1, 0],
        &[2, 1, 11, 0, 1, 1, 2, 0, 1, 1, 0],
        &[0, 2, 0, 0, 0, 4, 2, 0],
        &[2, 2, 11, 0, 1, 1, 2, 0, 1, 1, 0],
        &[0, 11, 1, 3, 1, 4, 2, 2, 2, 2, 0, 1, 1, 0],
        &[0, 2, 0, 0, 0, 1, 1, 0],
        &[0, 7, 0, 0, 0, 1, 1, 0],
        &[0, 5, 0, 0, 0, 1, 1, 0],
        &[0, 5, 0, 0, 0, 1, 1, 0],
    ];
    assert_eq!(inflate(outline), expected.concat());
    assert_eq!((pages[0].0, inflate(pages[0].1)), (9, vec![0, 0, 20, 6, 0, 0, 0, 0, 4, 0, 0, 0]));
}

#[test]
fn the_end_of_a_file_leads_to_an_index_of_its_chunks() {
    let file = bytes_of(&Run::new(0, piloted(toy(), 0, 600, "60").1));
    let offset = u64::from_le_bytes(*file.last_chunk().unwrap()) as usize;
    assert_eq!(file[offset + 12], 7);
    let index = miniz_oxide::inflate::decompress_to_vec(&file[offset + 13..]).unwrap();
    let index: Vec<IndexEntry> = postcard::from_bytes(&index).unwrap();
    let mut place = 12;
    for entry in &index {
        assert_eq!(
            (&file[place..][..4], file[place + 12]),
            (&entry.payload_bytes.to_le_bytes()[..], entry.tag)
        );
        place += 12 + entry.payload_bytes as usize;
    }
    assert_eq!((place, index.iter().map(|entry| entry.execs).sum::<u32>()), (offset, 601));
}

#[test]
fn a_chunk_from_a_later_version_is_skipped_unless_it_is_needed() {
    let whole = bytes_of(&Run::new(0, piloted(toy(), 0, 600, "60").1));
    let with_chunk = |tag: u8| {
        let (mut reader, mut file) = (ChunkReader::new(&whole[..]).unwrap(), Vec::new());
        let mut writer = ChunkWriter::new(&mut file).unwrap();
        for number in 0.. {
            match reader.read().unwrap() {
                Chunk::End { .. } => break,
                chunk => writer.write(&chunk).unwrap(),
            }
            if number == 3 {
                writer.write_payload(&[tag, 1, 2, 3], None).unwrap();
            }
        }
        writer.finish(0, Vec::new()).unwrap();
        open_bytes(&file).unwrap()
    };
    let skipped = with_chunk(FIRST_NEEDED_TAG - 1);
    assert_eq!((skipped.run.branch().lanes.steps(), skipped.warning), (600, None));
    assert!(with_chunk(FIRST_NEEDED_TAG).warning.unwrap().contains("newer Tickscope"));
}

fn stored_trees(branch: &Branch) -> Vec<Option<Value>> {
    let (states, mut trees) = (&branch.results.states, vec![None; branch.results.len()]);
    for span in states.spans() {
        let block = DecodedBlock::of(&span.block).unwrap();
        span.execs.clone().for_each(|exec| trees[exec] = block.tree(span.row_of(exec)).ok());
    }
    trees
}

#[test]
fn stored_states_survive_saves_forks_and_the_journal() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let path = folder.path().join("run.tick");
    let (replayer, branch) = piloted(racer(), 0, 400, "60");
    let (mut sources, mut run) = (Sources::from(replayer), Run::new(0, branch));
    let mut journal = Journal::create(&path, &run, None, &progress).unwrap();
    for (execs, cut) in [(20..200, Some(150)), (0..100, None), (0..401, Some(30))] {
        store_states(run.branch_mut(), &mut sources, execs, &progress).unwrap();
        if let Some(last) = cut {
            let mut fork = run.branch().clone();
            fork.truncate_after(Exec(last));
            run.fork("fork", fork);
            run.current = 0;
        }
        journal = journal.update(&run, &progress).unwrap();
        for back in [open(&path, &progress).unwrap(), open_bytes(&bytes_of(&run)).unwrap()] {
            assert_eq!(back.run.branches.len(), run.branches.len());
            for (ours, back) in run.branches.iter().zip(&back.run.branches) {
                let trees = stored_trees(&ours.branch).into_iter().zip(stored_trees(&back.branch));
                // A fork also gets the states that its parent has of their shared steps.
                trees.for_each(|(ours, back)| assert!(ours.is_none() || ours == back));
            }
        }
    }
    assert!(stored_trees(run.branch()).iter().all(Option::is_some));
}

#[test]
fn blocks_that_stay_in_the_file_are_read_on_demand_and_never_from_another_file() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let path = folder.path().join("run.tick");
    let (replayer, mut branch) = piloted(platformer(), 0, 300, "60");
    store_states(&mut branch, &mut replayer.into(), 0..301, &progress).unwrap();
    let expected = stored_trees(&branch);
    save(&Run::new(0, branch), &path, &progress).unwrap();
    let open_paged = || open_paged(&path).unwrap().run;

    let run = open_paged();
    save(&run, &path, &progress).unwrap();
    assert_eq!(stored_trees(run.branch()), expected);

    let run = open_paged();
    std::fs::write(&path, "something else").unwrap();
    let error = DecodedBlock::of(&run.branch().results.states.spans()[0].block).err().unwrap();
    assert!(error.0.contains("its file has changed"), "{error}");
}

#[test]
fn changes_of_state_are_stored_and_a_first_load_is_never_inherited() {
    let (mut replayer, plain) = piloted(platformer(), 0, 20, "60");
    let start = plain.results.stored_tree(Exec::START).unwrap().to_bytes();
    let mut loaded = Branch::new(plain.info.clone(), plain.lanes.config().clone());
    let set = StateChange::Set { path: "player.position.x".into(), value: "3.0".into() };
    for change in [StateChange::Load(start.into()), set] {
        replayer.play_entry(&mut loaded, Entry::State(Arc::new(change))).unwrap();
    }
    replayer.play_entry(&mut loaded, plain.log.at(0)).unwrap();
    let mut run = Run::new(0, loaded);
    run.fork("plain", plain);
    let back = open_bytes(&bytes_of(&run)).unwrap();
    assert_eq!(back.warning, None);
    for (ours, back) in run.branches.iter().zip(&back.run.branches) {
        assert!(ours.branch.log.iter().eq(back.branch.log.iter()));
        assert_eq!(ours.branch.tip_id(), back.branch.tip_id());
    }
}

#[test]
fn recipes_share_one_log_in_the_file_and_after_reading() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let path = folder.path().join("run.tick");
    let (mut replayer, long) = piloted(toy(), 0, 5000, "47,jitter=3ms");
    let mut add_dropped = |run: &mut Run, number: usize| {
        let branch = replayer.begin(format!("(speed: {number}.5)").into()).unwrap();
        let recipe =
            Recipe { log: long.log.clone(), pilot_again: true, is_dropped: true, steps: 7 };
        run.branches.push(NamedBranch { name: number.to_string(), branch, recipe: Some(recipe) });
    };
    // No branch has the recipes' log as its own.
    let mut run = Run::new(0, piloted(toy(), 0, 3, "60").1);
    add_dropped(&mut run, 0);
    let one = bytes_of(&run).len();
    let journal = Journal::create(&path, &run, None, &progress).unwrap();
    (1..50).for_each(|number| add_dropped(&mut run, number));
    run.branches[7].recipe = None;
    let journal = journal.update(&run, &progress).unwrap();
    run.branches.remove(1);
    run.branches[8].recipe = None;
    journal.update(&run, &progress).unwrap();

    for file in [bytes_of(&run), std::fs::read(&path).unwrap()] {
        assert!(one > 10_000 && file.len() < one + 50 * 400, "{} after {one}", file.len());
        let back = open_bytes(&file).unwrap().run;
        let first = &back.branches[1].recipe.as_ref().unwrap().log;
        assert!(first.iter().eq(long.log.iter()));
        for (ours, back) in run.branches.iter().zip(&back.branches) {
            assert_eq!(ours.recipe.is_some(), back.recipe.is_some());
            if let Some(recipe) = &back.recipe {
                assert_eq!((recipe.pilot_again, recipe.is_dropped, recipe.steps), (true, true, 7));
                assert_eq!(recipe.log.shared_with(first), long.log.len());
            }
        }
    }
}

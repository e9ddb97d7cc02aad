//! Answers Tickscope's requests.

use std::{env, io, time::Duration};

use bevy_app::{App, AppExit};
use serde_json::{Value, json};

use super::{
    WorkerPlugin,
    config::Config,
    editing,
    game::Game,
    link::{answer, note_panics, reporting},
    mode, pads,
    screen::Screen,
    things, watching,
    window::LiveWindow,
};

/// How long a frame waits for its shaders. Tickscope gives a picture 30 s, and a step 10.
const PICTURE_WAIT: Duration = Duration::from_secs(18);
const STEP_WAIT: Duration = Duration::from_secs(4);

struct Worker {
    game: Game,
    config: Config,
    /// A game with no renderer or no window has none.
    screen: Option<Screen>,
    window: Option<LiveWindow>,
    is_paused: bool,
}

pub fn serve(app: App, options: WorkerPlugin) -> AppExit {
    note_panics();
    let Some(mut worker) = reporting(|| Worker::start(app, &options)) else {
        std::process::exit(1)
    };
    answer(worker.greeting());
    for line in io::stdin().lines().map_while(Result::ok) {
        let (request, rest) = line.split_once(' ').unwrap_or((&line, ""));
        let Some(json) = reporting(|| worker.answer_to(request, rest)) else {
            std::process::exit(1)
        };
        answer(json);
    }
    // Whatever follows `App::run` in the game, such as a save, is no part of the run.
    std::process::exit(0)
}

impl Worker {
    fn start(app: App, options: &WorkerPlugin) -> Result<Self, String> {
        let mut game = Game::new(app, options);
        let changes = env::var("TICKSCOPE_CONFIG").unwrap_or_default();
        let config = Config::new(&mut game, &options.config, &changes)?;
        let draws = env::var("TICKSCOPE_DRAWS").ok().is_none_or(|it| it != "0");
        let screen = Screen::new(&mut game.app, draws);
        let mut worker = Self { game, config, screen, window: None, is_paused: true };
        worker.step("");
        worker.config.add_new_resources(&mut worker.game)?;
        if let Some(screen) = worker.screen.as_mut().filter(|_| mode() != "unseen") {
            screen.draw(&mut worker.game.app, PICTURE_WAIT);
            worker.window = Some(LiveWindow::open(&worker.game.app, screen)?);
            worker.show();
        }
        worker.set_paused(mode() != "live");
        Ok(worker)
    }

    fn greeting(&self) -> Value {
        let mut abilities = vec!["get", "set", "input", "undrawn", "systems"];
        abilities.extend((!self.config.is_empty()).then_some("config"));
        abilities.extend(self.screen.as_ref().map(|_| "picture"));
        json!({
            "rate": self.game.step_length().as_secs_f64().recip(),
            "screen": self.screen.as_ref().map(|screen| screen.size),
            "config": self.config.in_source(),
            "abilities": abilities,
        })
    }

    fn answer_to(&mut self, request: &str, rest: &str) -> Result<String, String> {
        let game = &mut self.game;
        let json = match request {
            "step" => {
                let answer = self.step(rest).to_string();
                return Ok(match watching::end(&mut self.game) {
                    Some(changes) => answer.replacen('{', &format!("{{{changes},"), 1),
                    None => answer,
                });
            }
            "lines" => {
                watching::begin(game);
                json!({})
            }
            "watch" => {
                watching::add(game, rest);
                json!({})
            }
            "state" => {
                let (world, reader) = (game.app.world(), &game.reader);
                let state = reader.with_context(world, game.step_length(), |it| reader.state(it));
                return Ok(format!(r#"{{"state":{state}}}"#));
            }
            "get" => return Ok(editing::get(game, rest)),
            "set" => refusal(editing::set(game, rest)),
            "config" => refusal(self.config.change(game, rest)),
            "picture" => self.picture(rest)?,
            "input" => self.input(),
            "pause" | "resume" => {
                self.set_paused(request == "pause");
                json!({})
            }
            _ => json!({}),
        };
        Ok(json.to_string())
    }

    fn step(&mut self, words: &str) -> Value {
        if self.game.has_ended {
            return json!({ "ended": true });
        }
        let ns = self.game.step_length().as_nanos() as u64;
        let events = self.game.step(words);
        let is_shown = self.window.is_some() && !self.is_paused;
        if let Some(screen) = &mut self.screen {
            screen.follow(&mut self.game.app, is_shown);
        }
        if is_shown {
            self.show();
        }
        self.game.end_step();
        json!({ "events": events, "ns": ns, "ended": self.game.has_ended })
    }

    fn show(&mut self) {
        if let (Some(window), Some(screen)) = (&mut self.window, &mut self.screen) {
            screen.draw(&mut self.game.app, STEP_WAIT);
            window.show(self.game.app.world_mut(), screen);
        }
    }

    fn picture(&mut self, rest: &str) -> Result<Value, String> {
        let Some(screen) = &mut self.screen else { return Ok(json!({})) };
        let asked =
            rest.split_once(' ').and_then(|(width, file)| Some((width.parse().ok()?, file)));
        let (width, file) = asked.ok_or("`picture` needs a width and a file")?;
        screen.draw(&mut self.game.app, PICTURE_WAIT);
        let (size, rgb) = screen.read(width)?;
        std::fs::write(file, rgb).map_err(|error| format!("cannot write {file}: {error}"))?;
        Ok(json!({ "size": size, "screen": screen.size, "things": things::of(&mut self.game) }))
    }

    fn input(&mut self) -> Value {
        let mut words = pads::take_arrived(self.game.app.world_mut());
        let Some(window) = &mut self.window else { return json!({ "input": words }) };
        let arrived = window.take_arrived();
        let is_behind = self.screen.as_ref().is_some_and(|screen| !screen.is_drawn);
        if self.is_paused && (arrived.needs_drawing || is_behind) {
            self.show();
        }
        words.extend(arrived.words);
        json!({ "input": words, "closed": arrived.is_closed })
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        if let Some(window) = &mut self.window {
            window.set_paused(is_paused);
        }
        #[cfg(feature = "audio")]
        super::sound::set_paused(self.game.app.world_mut(), is_paused);
    }
}

fn refusal(result: Result<(), String>) -> Value {
    result.map_or_else(|why| json!({ "refused": why }), |()| json!({}))
}

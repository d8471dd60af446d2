//! Loads and unloads made-up plugins at random, and writes down all that happens to them.
//! It judges nothing: `inverses`, `needs` and `transitions` do.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::{panic, thread};

use fastrand::Rng;

use crate::CHAPTER;
use crate::agent::registry::Registry;
use crate::os::sync::lock;
use crate::plugin::Plugin;
use crate::plugin::manager::Plugins;
use crate::plugin::scope::Scope;
use crate::plugin::service::Service;
use crate::workspace::Workspace;

const SEEDS: u64 = 120;
/// For each plugin, its services. Some have rivals.
const PROVIDES: [&[usize]; 9] = [&[0], &[0], &[1], &[2], &[3], &[2, 3], &[], &[], &[]];
const PLUGINS: usize = PROVIDES.len();
const CHANGES: usize = 60;
const THREADS: usize = 3;
const KEYS: [&str; 4] = ["a", "b", "c", "d"];

/// A service. Its value is the run that provides it.
pub struct Key<const N: usize>(pub usize);

impl<const N: usize> Service for Key<N> {
    const NAME: &'static str = KEYS[N];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Fails,
    Panics,
    ForgetsToProvide,
}

/// What one made-up plugin is like. Needs and services are positions in `KEYS`.
#[derive(Clone, Debug)]
pub struct Part {
    pub needs: Vec<usize>,
    pub provides: Vec<usize>,
    pub fault: Option<Fault>,
    has_panicking_inverse: bool,
    /// Whether its setup and its inverses load and unload plugins, itself included.
    meddles: bool,
}

/// One setup and its undoing. The times are ticks of one counter.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub plugin: usize,
    pub began: u32,
    pub ended: u32,
    pub effects: usize,
    /// Which effect was undone, and when.
    pub undone: Vec<(usize, u32)>,
    /// The run behind each of its needs, looked up at each effect and each inverse.
    pub views: Vec<Vec<Option<usize>>>,
}

/// A call of `load` or `unload`.
#[derive(Clone, Debug)]
pub struct Change {
    pub plugin: usize,
    pub is_load: bool,
    pub is_nested: bool,
    pub succeeded: bool,
}

/// How things stand when no change is under way.
#[derive(Clone, Debug)]
pub struct Rest {
    /// Those with a fault are left out.
    pub loaded: Vec<usize>,
    pub changes_so_far: usize,
    /// The plugins whose setup has begun, and of which nothing is undone.
    pub running: Vec<usize>,
    pub registered: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct History {
    seed: u64,
    pub cast: Vec<Part>,
    pub runs: Vec<Run>,
    pub changes: Vec<Change>,
    pub rests: Vec<Rest>,
    clock: u32,
}

/// A history for each seed. When a test fails, its last `with seed` line names the one at fault.
pub fn histories() -> impl Iterator<Item = &'static History> {
    static ALL: LazyLock<Vec<History>> = LazyLock::new(|| (0..SEEDS).map(play).collect());
    ALL.iter().inspect(|history| println!("with seed {}", history.seed))
}

/// It ends with the manager dropped.
fn play(seed: u64) -> History {
    let mut rng = Rng::with_seed(seed);
    // Only from s21 may a change come while another is under way.
    let (meddling, threads) = (CHAPTER >= 21 && seed % 3 == 1, CHAPTER >= 21 && seed % 3 == 2);
    let cast = (0..PLUGINS).map(|plugin| Part::random(plugin, &mut rng, meddling)).collect();
    let (manager, world) = World::new(cast, threads, rng.fork());
    for _ in 0..if threads { CHANGES / 10 } else { CHANGES } {
        if threads {
            world.change_on_threads(&mut rng);
        } else {
            world.change(rng.usize(..PLUGINS), rng.u8(..4) > 0, false);
        }
        world.rest(&manager);
    }
    drop(manager);
    History { seed, ..lock(&world.history).clone() }
}

/// A manager that has never known any plugins but these.
pub fn fresh_start(cast: &[Part], plugins: &[usize]) -> Rest {
    let cast = cast.iter().map(|part| Part { meddles: false, ..part.clone() });
    let (manager, world) = World::new(cast.collect(), false, Rng::with_seed(0));
    plugins.iter().for_each(|plugin| world.change(*plugin, true, false));
    world.rest(&manager)
}

/// A manager with nothing loaded, and where its plugins register things.
pub fn no_plugins() -> (Plugins, Registry) {
    let registry = Registry::default();
    let workspace = Workspace::open(Path::new("."), Vec::new(), registry.services.clone());
    (Plugins::new(&registry, &workspace.unwrap()), registry)
}

impl Part {
    fn random(plugin: usize, rng: &mut Rng, meddling: bool) -> Part {
        let provides = PROVIDES[plugin].to_vec();
        // Mostly a provider needs only earlier keys, or nearly all would wait in cycles.
        let odds = |need: &usize| if provides.iter().all(|key| need < key) { 2 } else { 25 };
        let needs = (0..KEYS.len()).filter(|need| CHAPTER >= 20 && rng.u8(..odds(need)) == 0);
        let needs: Vec<usize> = needs.collect();
        let fault = match rng.u8(..18) {
            // In s20, a dependent that fails keeps those after it from starting.
            _ if CHAPTER == 20 && !needs.is_empty() => None,
            0 => Some(Fault::Fails),
            1 => Some(Fault::Panics),
            2 if CHAPTER >= 20 && !provides.is_empty() => Some(Fault::ForgetsToProvide),
            _ => None,
        };
        let (has_panicking_inverse, meddles) = (rng.u8(..6) == 0, meddling && rng.u8(..4) > 0);
        Part { needs, provides, fault, has_panicking_inverse, meddles }
    }
}

impl History {
    /// What these plugins register while they run.
    pub fn registrations(&self, plugins: &[usize]) -> BTreeSet<String> {
        let of = |plugin: &usize| {
            let services = self.cast[*plugin].provides.iter().map(|key| KEYS[*key]);
            let all = ["command", "observer"].into_iter().chain(services);
            all.map(|what| format!("{what} of {plugin}")).collect::<Vec<_>>()
        };
        plugins.iter().flat_map(of).collect()
    }

    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }
}

struct World {
    manager: Weak<Plugins>,
    registry: Registry,
    cast: Vec<Part>,
    has_threads: bool,
    history: Mutex<History>,
    rng: Mutex<Rng>,
}

impl World {
    fn new(cast: Vec<Part>, has_threads: bool, rng: Rng) -> (Arc<Plugins>, Arc<World>) {
        let (manager, registry) = no_plugins();
        let manager = Arc::new(manager);
        let world = World {
            manager: Arc::downgrade(&manager),
            registry,
            history: Mutex::new(History { cast: cast.clone(), ..History::default() }),
            cast,
            has_threads,
            rng: Mutex::new(rng),
        };
        (manager, Arc::new(world))
    }

    fn change(self: &Arc<World>, plugin: usize, is_load: bool, is_nested: bool) {
        let Some(manager) = self.manager.upgrade() else { return };
        let number = {
            let changes = &mut lock(&self.history).changes;
            changes.push(Change { plugin, is_load, is_nested, succeeded: false });
            changes.len() - 1
        };
        let name = plugin.to_string();
        let outcome = if is_load {
            let (world, Part { needs, provides, .. }) = (Arc::clone(self), &self.cast[plugin]);
            let made = Plugin::new(&name, move |scope| world.set_up(plugin, scope));
            let made = needs.iter().fold(made, |made, key| made.needing(KEYS[*key]));
            manager.load(provides.iter().fold(made, |made, key| made.providing(KEYS[*key])))
        } else {
            manager.unload(&name)
        };
        lock(&self.history).changes[number].succeeded = outcome.is_ok();
    }

    /// Each thread has plugins of its own, so the changes to any one plugin have a known order.
    fn change_on_threads(self: &Arc<World>, rng: &mut Rng) {
        thread::scope(|threads| {
            for number in 0..THREADS {
                let mut rng = rng.fork();
                threads.spawn(move || {
                    for _ in 0..10 {
                        let plugin = rng.usize(..PLUGINS / THREADS) * THREADS + number;
                        self.change(plugin, rng.u8(..4) > 0, false);
                    }
                });
            }
        });
    }

    fn set_up(self: &Arc<World>, plugin: usize, scope: &mut Scope) -> Result<(), String> {
        let run = {
            let mut history = lock(&self.history);
            let began = history.tick();
            history.runs.push(Run { plugin, began, ..Run::default() });
            history.runs.len() - 1
        };
        let outcome = self.register(plugin, run, scope);
        let mut history = lock(&self.history);
        history.runs[run].ended = history.tick();
        drop(history);
        match self.cast[plugin].fault {
            Some(Fault::Fails) => Err("it was made to fail".into()),
            // A panic, but one that prints nothing.
            Some(Fault::Panics) => panic::resume_unwind(Box::new(())),
            _ => outcome,
        }
    }

    /// An effect of ours comes first and last, so their inverses enclose all the others.
    fn register(
        self: &Arc<World>,
        plugin: usize,
        run: usize,
        scope: &mut Scope,
    ) -> Result<(), String> {
        let part = &self.cast[plugin];
        self.effect(plugin, run, scope);
        scope.add_command(&plugin.to_string(), "", |_, _| Ok(()))?;
        for key in part.provides.iter().filter(|_| part.fault != Some(Fault::ForgetsToProvide)) {
            match key {
                0 => scope.provide(Arc::new(Key::<0>(run))),
                1 => scope.provide(Arc::new(Key::<1>(run))),
                2 => scope.provide(Arc::new(Key::<2>(run))),
                _ => scope.provide(Arc::new(Key::<3>(run))),
            }?;
        }
        self.effect(plugin, run, scope);
        scope.observe(0, |_, _| {})?;
        self.effect(plugin, run, scope);
        Ok(())
    }

    fn effect(self: &Arc<World>, plugin: usize, run: usize, scope: &mut Scope) {
        self.meddle_and_look(plugin, run);
        let mut history = lock(&self.history);
        let (effect, world) = (history.runs[run].effects, Arc::clone(self));
        history.runs[run].effects += 1;
        scope.on_unload("effect", move || {
            world.meddle_and_look(plugin, run);
            let mut history = lock(&world.history);
            let time = history.tick();
            history.runs[run].undone.push((effect, time));
            if effect == 1 && world.cast[plugin].has_panicking_inverse {
                panic::resume_unwind(Box::new(()));
            }
        });
    }

    fn meddle_and_look(self: &Arc<World>, plugin: usize, run: usize) {
        let mut rng = lock(&self.rng).fork();
        // Bounded, since plugins that load each other could go on for ever.
        let has_room = lock(&self.history).changes.len() < 5 * CHANGES;
        if self.cast[plugin].meddles && has_room {
            self.change(rng.usize(..PLUGINS), rng.u8(..4) > 0, true);
        }
        // Lets another thread in while the transition is under way.
        if self.has_threads {
            thread::yield_now();
        }
        let view = self.cast[plugin].needs.iter().map(|key| self.provider(*key)).collect();
        lock(&self.history).runs[run].views.push(view);
    }

    fn provider(&self, key: usize) -> Option<usize> {
        match key {
            0 => self.registry.services.get::<Key<0>>().map(|service| service.0),
            1 => self.registry.services.get::<Key<1>>().map(|service| service.0),
            2 => self.registry.services.get::<Key<2>>().map(|service| service.0),
            _ => self.registry.services.get::<Key<3>>().map(|service| service.0),
        }
        .ok()
    }

    fn rest(&self, manager: &Plugins) -> Rest {
        let mut history = lock(&self.history);
        let mut registered = BTreeSet::new();
        for (name, _) in self.registry.commands.entries() {
            registered.insert(format!("command of {name}"));
        }
        for (name, _) in self.registry.bus.observers.entries() {
            registered.insert(format!("observer of {name}"));
        }
        for (key, name) in KEYS.iter().enumerate() {
            let plugin = self.provider(key).map(|run| history.runs[run].plugin);
            registered.extend(plugin.map(|plugin| format!("{name} of {plugin}")));
        }
        let is_loaded =
            |plugin: &usize| self.cast[*plugin].fault.is_none() && manager.has(&plugin.to_string());
        let running = history.runs.iter().filter(|run| run.undone.is_empty());
        let mut running: Vec<usize> = running.map(|run| run.plugin).collect();
        running.sort();
        let loaded = (0..PLUGINS).filter(is_loaded).collect();
        let rest = Rest { loaded, changes_so_far: history.changes.len(), running, registered };
        history.rests.push(rest.clone());
        rest
    }
}

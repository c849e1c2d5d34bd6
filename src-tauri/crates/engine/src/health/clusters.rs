//! What `reprise doctor` checks of the clusters that the settings name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use reprise_api::{Finding, HostCheck};
use reprise_core::flow::Flow;
use reprise_core::transcript::Level;
use reprise_core::{ClusterSettings, Environment, PieceState, SettingsOf, World};
use reprise_host::DataFolder;
use reprise_workspace::pod::{self, ClusterCheck};

use super::finding::Problem;
use super::offline::read;
use super::readiness::check;

/// Each cluster in use, with a checkout that uses it and the programs that its image needs.
type Clusters = BTreeMap<ClusterSettings, (PathBuf, BTreeSet<String>)>;

/// With `starts_pod`, the image and the Secret are checked too.
pub fn check_clusters(
    world: &World,
    folder: &DataFolder,
    environment: &Environment,
    starts_pod: bool,
) -> Vec<HostCheck> {
    let of_one =
        |(settings, (checkout, programs)): (ClusterSettings, (PathBuf, BTreeSet<String>))| {
            pod::check_cluster(
                &settings,
                folder,
                &checkout,
                environment,
                starts_pod.then(|| Vec::from_iter(programs)),
            )
        };
    in_use(world)
        .into_iter()
        .flat_map(of_one)
        .map(|ClusterCheck { name, level, detail }| check(name, level, detail))
        .collect()
}

/// With `fix`, they are deleted.
pub fn stray_jobs(
    world: &World,
    folder: &DataFolder,
    environment: &Environment,
    fix: bool,
) -> Vec<Finding> {
    let mut all = Vec::from_iter(in_use(world).into_keys());
    // The piece that left a Job behind may be finished by now.
    all.extend(
        world.pieces().filter(|piece| !piece.is_over()).filter_map(|piece| piece.flow().cluster()),
    );
    all.sort();
    all.dedup_by_key(|it| (it.context.clone(), it.namespace.clone()));
    all.iter().flat_map(|settings| strays(settings, folder, environment, fix)).collect()
}

fn in_use(world: &World) -> Clusters {
    let mut clusters = Clusters::new();
    let mut add = |flow: &Flow, checkout: &str, agents: Vec<_>| {
        let Some(settings) = flow.cluster() else { return };
        let (_, programs) =
            clusters.entry(settings).or_insert((checkout.into(), ["git".into()].into()));
        let name = |agent| {
            Some(
                PathBuf::from(reprise_agents::program(agent, flow))
                    .file_name()?
                    .to_string_lossy()
                    .into_owned(),
            )
        };
        programs.extend(agents.into_iter().filter_map(name));
    };
    for project in world.projects() {
        let flow = world.settings(SettingsOf::Project(project.id)).map(|it| it.flow());
        flow.iter().for_each(|flow| add(flow, &project.path, vec![flow.agent]));
        for piece in world
            .pieces_of(project.id)
            .filter(|piece| !matches!(piece.record().state, PieceState::Review | PieceState::Done))
        {
            let flow = world.next_launch_flow(piece);
            add(&flow, &project.path, piece.agents(&flow).into_iter().collect());
        }
    }
    let flow = world.app_flow();
    add(&flow, ".", vec![flow.agent]);
    clusters
}

fn strays(
    settings: &ClusterSettings,
    folder: &DataFolder,
    environment: &Environment,
    fix: bool,
) -> Vec<Finding> {
    let needed = || {
        let world = read(folder).ok();
        // If the database cannot be read, any Job may hold work.
        move |token: &str| {
            world.as_ref().is_none_or(|it| {
                it.pieces().any(|piece| piece.record().token == token && !piece.is_at_rest())
            })
        }
    };
    let finding = |stray: pod::Stray| {
        let text = format!(
            "The Job {} in the namespace {} belongs to no piece that is at work.",
            stray.name(),
            settings.namespace
        );
        Finding {
            fixed: fix && stray.delete(),
            ..Problem::new("job_stray", Level::Warning, text).finding
        }
    };
    pod::strays(settings, folder, environment, needed).into_iter().map(finding).collect()
}

use super::*;
use crate::flow::{Flow, Policy, SETTINGS, Scope, Section, Setting};

const OF_PIECE: SettingsOf = SettingsOf::Piece(PieceId(1));
const OF_PROJECT: SettingsOf = SettingsOf::Project(PROJECT);

fn in_force(scene: &Scene, key: &str) -> (String, Scope) {
    let (value, scope) = scene.world.settings(OF_PIECE).unwrap().get(key).cloned().unwrap();
    (value.to_string(), scope)
}

#[test]
fn the_defaults() {
    let flow = Flow::default();
    assert_eq!(
        (flow.on_failure, flow.max_retries, flow.parallel, flow.max_agents),
        (Policy::Halt, 2, 4, 8)
    );
    assert_eq!([flow.backoff, flow.gate_timeout].map(String::from), ["15s", "30m"]);
    let unset: Vec<_> = SETTINGS
        .iter()
        .filter(|setting| setting.default_value().is_none() && setting.section != Section::Roles)
        .map(|setting| setting.key)
        .collect();
    let expected = "model claude_path codex_path setup gate task_budget_usd piece_budget_usd \
                    task_budget_tokens phases review verdict deadline try_command kubernetes_context kubernetes_image kubernetes_secret kubernetes_template notify_url notify_command editor terminal";
    assert_eq!(unset.join(" "), expected);
}

#[test]
fn values_are_accepted_as_people_type_them() {
    for (key, typed, canonical) in [
        ("on_failure", " Skip_Dependents", Some("skip-dependents")),
        ("on_failure", "retry", None),
        ("billing", "API_KEY", Some("api-key")),
        ("max_retries", "5", Some("5")),
        ("max_retries", "2.5", None),
        ("repair_rounds", "0", Some("0")),
        ("ride_out", "FALSE", Some("false")),
        ("gate", "TRUE_enough  ", Some("TRUE_enough  ")),
        ("gate_timeout", "0s", None),
        ("piece_budget_usd", "7.5", Some("7.5")),
        ("piece_budget_usd", "-1", None),
        ("protected", "{a,b}/**,c", Some("{a,b}/**, c")),
        ("protected", "a[", None),
        ("allow", r#"["npm test", "a,b"]"#, Some("npm test, a,b")),
        ("phases", "Plan, build", Some("plan, build")),
        ("phases", "build, plan", None),
        ("deadline", "7:30", Some("7:30")),
        ("deadline", "8h", Some("8h")),
        ("deadline", "soon", None),
    ] {
        let accepted = Setting::named(key).unwrap().accept(&Value::Text(typed.into()));
        assert_eq!(
            accepted.ok().map(|value| value.to_string()).as_deref(),
            canonical,
            "{key}={typed}"
        );
    }
}

#[test]
fn max_retries_outside_one_to_five_is_refused_in_every_scope_with_the_rest_of_its_change() {
    for of in [OF_PIECE, OF_PROJECT, SettingsOf::App] {
        for value in ["0", "6", "-1"] {
            let mut scene = piece("a").draft();
            assert_eq!(
                scene.configure(of, &[("parallel", "9"), ("max_retries", value)]),
                Err(Code::BadSetting)
            );
            assert_eq!(in_force(&scene, "parallel"), ("4".into(), Scope::Default));
        }
    }
}

#[test]
fn a_value_falls_back_from_the_piece_to_the_project_to_the_app() {
    let mut scene = piece("a").set("parallel", "1").draft();
    scene.configure(OF_PROJECT, &[("parallel", "2")]).unwrap();
    scene.configure(SettingsOf::App, &[("parallel", "3")]).unwrap();
    for (of, value) in [(OF_PIECE, "1"), (OF_PROJECT, "2"), (SettingsOf::App, "3")] {
        assert_eq!(in_force(&scene, "parallel"), (value.into(), of.scope()));
        scene.configure(of, &[("parallel", "")]).unwrap();
    }
    assert_eq!(scene.configure(OF_PIECE, &[("max_agents", "2")]), Err(Code::BadSetting));
}

#[test]
fn a_live_piece_is_locked_but_for_its_live_settings() {
    let mut scene = piece("a, b").set("parallel", "1").start();
    assert_eq!(
        scene.configure(OF_PIECE, &[("on_failure", "auto-retry")]),
        Err(Code::SettingsLocked)
    );
    scene
        .configure(
            OF_PIECE,
            &[("parallel", "2"), ("auto_resume", "true"), ("piece_budget_usd", "5")],
        )
        .unwrap();
    let mut scene =
        scene.expect("running: a running, b running").steer(PieceCommand::Pause).finish("a");
    assert_eq!(scene.configure(OF_PIECE, &[("gate", "check")]), Err(Code::SettingsLocked));
    assert_eq!(scene.finish("b").configure(OF_PIECE, &[("gate", "check")]), Ok(()));
}

#[test]
fn a_piece_keeps_its_values_until_it_is_resumed() {
    let mut scene = piece("a").start();
    scene.configure(OF_PROJECT, &[("on_failure", "auto-retry")]).unwrap();
    assert_eq!(in_force(&scene, "on_failure"), ("halt".into(), Scope::Default));
    scene
        .crash("a")
        .expect("halted: a failed")
        .act("a", RETRY)
        .crash("a")
        .expect("running: a waiting");
}

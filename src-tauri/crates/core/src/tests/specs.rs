use super::*;

fn flaw(spec: PieceSpec) -> String {
    let Refusal { message, hint, .. } = spec.checked().unwrap_err().refusal;
    format!("{message} {}", hint.unwrap())
}

fn amend(scene: &mut Scene, spec: PieceSpec) -> Result<(), Code> {
    scene.send(Input::Amend { piece: scene.id, spec }).map_err(|refusal| refusal.code)
}

#[test]
fn a_flaw_is_named_with_its_fix() {
    let graph = |graph| piece(graph).spec;
    let changed = |change: fn(&mut TaskSpec)| piece("writer, docs").with("docs", change).spec;
    for (spec, words) in [
        (graph("a -> b -> c -> a"), "a needs c needs b needs a"),
        (graph("a -> a"), "a needs a"),
        (changed(|task| task.id = "writer".into()), "Duplicate task id `writer`"),
        (changed(|task| task.id = " ".into()), "id is empty"),
        (changed(|task| task.needs = vec!["writr".into()]), "Did you mean `writer`?"),
        (changed(|task| task.brief = None), "neither a brief nor a command"),
        (changed(|task| task.brief = Some("x".repeat((1 << 20) + 1))), "larger than 1 MB"),
        (changed(|task| task.touches = vec!["a[".into()]), "no glob"),
        (piece("a").set("max_retrys", "2").spec, "Did you mean `max_retries`?"),
        (PieceSpec { tasks: vec![], ..graph("a") }, "no tasks"),
    ] {
        let said = flaw(spec);
        assert!(said.contains(words), "{said}");
    }
    assert!(graph("a -> b -> d, a -> c -> d").checked().is_ok());
}

#[test]
fn a_name_is_unique_in_its_project() {
    let mut scene = piece("a").draft();
    let again = Input::SaveDraft {
        project: PROJECT,
        spec: scene.spec.clone(),
        branch: "reprise/x".into(),
        replace: None,
    };
    assert_eq!(scene.send(again).unwrap_err().code, Code::NameTaken);
}

#[test]
fn a_file_run_again_adds_tasks_and_edits_pending_ones() {
    let mut scene = piece("a -> b").start();
    let edited =
        piece("new, a -> b, new -> b").with("b", |task| task.brief = Some("Do more.".into())).spec;
    amend(&mut scene, edited).unwrap();
    assert_eq!(scene.task("b").spec.brief.as_deref(), Some("Do more."));
    scene.finish("a").expect("running: new running, a done, b pending").launches("a", &[1]);
}

#[test]
fn a_file_run_again_is_refused_for_any_other_difference() {
    let mut scene = piece("a -> b").start();
    for other in [
        piece("a").spec,
        piece("a -> b").set("gate", "check").spec,
        piece("a -> b, c").with("a", |task| task.title = Some("A".into())).spec,
        PieceSpec { goal: Some("More.".into()), ..scene.spec.clone() },
        PieceSpec { base: Some("develop".into()), ..scene.spec.clone() },
    ] {
        assert_eq!(amend(&mut scene, other), Err(Code::PieceDiffers));
    }
    scene.expect("running: a running, b pending");
}

#[test]
fn a_setting_changed_since_does_not_make_the_same_file_differ() {
    let mut scene = piece("a").set("parallel", "2").start();
    scene.configure(SettingsOf::Piece(scene.id), &[("parallel", "3")]).unwrap();
    let (filed, exported) = (scene.spec.clone(), scene.piece().spec());
    assert_eq!((amend(&mut scene, filed), amend(&mut scene, exported)), (Ok(()), Ok(())));
    assert_eq!(scene.piece().flow().parallel, 3);
}

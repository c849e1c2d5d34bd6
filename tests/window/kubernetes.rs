//! A piece that waits for its cluster. `tests/kubernetes` has the tests on a real one.

use std::net::TcpListener;

use serde_json::json;

use crate::window::{Window, sandbox};

#[test]
fn a_wait_for_the_cluster_is_named_and_leads_to_the_setting_at_fault() {
    let (sandbox, server) = (sandbox(), TcpListener::bind("127.0.0.1:0").unwrap());
    let kubeconfig = json!({
        "clusters": [{"name": "down", "cluster": {"server": format!("http://{}", server.local_addr().unwrap())}}],
        "contexts": [{"name": "builds", "context": {"cluster": "down"}}],
    });
    std::thread::spawn(move || server.incoming().for_each(drop));
    sandbox.write(sandbox.home().join(".kube/config"), &kubeconfig.to_string());
    let flow = "[flow]\nrunner = 'kubernetes'\nkubernetes_context = 'builds'\nkubernetes_image = 'tasks:1'";
    sandbox.start("p", &format!("{flow}\n[[task]]\nid = 'a'\ntitle = 'Build'\ncommand = 'true'"));
    let window = Window::open(&sandbox);
    let (all, sheet) = (window.all(), window.dialog());
    all.shows("The cluster cannot be reached").shows("Waits for Kubernetes").lacks("Open Settings");

    sandbox.reprise(&["config", "p", "kubernetes_template=missing.yaml"]).success();
    all.shows("The Pod template is faulty").shows("missing.yaml");
    window.picture("runner-held");
    all.press("Needs You").shows("Correct the file.");
    window.picture("runner-need");
    all.press("Open Settings");
    sandbox.write("pod.yaml", "spec: {}");
    sheet.holds("Image", "tasks:1").fill("Pod template", "pod.yaml");
    window.picture("runner-settings");
    sheet.press("Save").closes();
    all.lacks("The Pod template is faulty");
    sandbox.reprise(&["stop", "p"]).success();
    sandbox.expect_at_rest("p", "halted: a stopped");
}

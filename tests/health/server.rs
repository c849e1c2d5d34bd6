//! `reprise serve`: who is let in, and what the others can do.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use reprise_api::Request;
use reprise_testkit::{Run, Sandbox};
use serde_json::{Value, json};

const OTHER_ROUTES: [&str; 5] = ["feed", "health", "path", "upload?name=a", "transcript"];

fn new_link(sandbox: &Sandbox) -> String {
    sandbox.reprise(&["serve", "--pair"]).success().stdout.lines().next().unwrap().to_owned()
}

#[test]
fn every_request_is_refused_without_a_session_with_a_revoked_one_and_from_a_foreign_page() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve_with(&["--port", "0"]);
    assert!(server.link.starts_with("http://127.0.0.1:"), "{}", server.link);
    let ((_, paired), (id, revoked)) =
        (server.pair(&server.link), server.pair(&new_link(&sandbox)));
    sandbox.reprise(&["serve", "--revoke", &id]).success();
    let (engine, session) = (sandbox.engine_pid(), ("Authorization", &*paired));

    let calls = Request::NAMES.iter().map(|name| ("call", json!({*name: null}).to_string()));
    for (route, body) in calls.chain(OTHER_ROUTES.map(|route| (route, "true".to_owned()))) {
        for (headers, expected) in [
            (&[][..], 401),
            (&[("Authorization", &*revoked)], 401),
            (&[("Cookie", &*paired)], 401),
            (&[session, ("Origin", "https://other.example")], 403),
            (&[session, ("Origin", "http://127.0.0.1:1")], 403),
            (&[session, ("Origin", "null")], 403),
            (&[session, ("Host", "other.example"), ("Origin", "http://other.example")], 403),
        ] {
            assert_eq!(
                server.post(route, headers, &body).0,
                expected,
                "{route} {body} {headers:?}"
            );
        }
    }
    // With the session each name gets as far as its fields, so the refusals above were the guard's.
    for name in Request::NAMES {
        let (status, body) = server.post("call", &[session], &json!({*name: 0}).to_string());
        assert!(status == 400 && body.contains("invalid type"), "{name}: {status} {body}");
    }
    let overview = server.post("call", &[session], r#"{"GetOverview": null}"#);
    assert_eq!(overview, (200, r#"{"projects":[]}"#.to_owned()));
    assert_eq!(sandbox.engine_pid(), engine);
}

#[test]
fn a_link_pairs_once_and_a_session_lasts_until_it_is_revoked() {
    let sandbox = Sandbox::new();
    sandbox.reprise(&["serve", "--pair", "--json"]).refused("not_offered");
    let server = sandbox.serve(&[]);
    sandbox
        .wait_until("it prints a QR code", || server.process.stdout_so_far().contains("█▀▀▀▀▀█"));
    let (id, token) = server.pair(&server.link);
    assert_eq!(server.try_link(&server.link).0, 401);
    let expired = new_link(&sandbox);
    let records = sandbox.data().join("browsers.json");
    let mut stored: Value = serde_json::from_slice(&fs::read(&records).unwrap()).unwrap();
    stored["codes"][0]["expires_at"] = stored["sessions"][0]["paired_at"].clone();
    fs::write(&records, stored.to_string()).unwrap();
    assert_eq!(server.try_link(&expired).0, 401);

    drop(server);
    let server = sandbox.serve(&[]);
    let listed = sandbox.reprise(&["serve", "--sessions"]).success().stdout;
    assert!(
        listed.starts_with(&id) && listed.lines().count() == 1 && !listed.contains('\u{1b}'),
        "{listed}"
    );
    let mut feed = BufReader::new(server.begin("feed", &[("Authorization", &token)], ""))
        .lines()
        .map(Result::unwrap);
    assert!(feed.any(|line| line.contains(r#""state":"connected""#)));

    sandbox.reprise(&["serve", "--revoke", "nobody", "--json"]).refused("bad_usage");
    let left = sandbox.reprise(&["serve", "--revoke", "all", "--json"]).success().json();
    assert_eq!(left, json!({"address": server.origin(), "sessions": []}));
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'true'").success();
    assert!(feed.all(|line| !line.contains("piece")), "a revoked browser heard of a piece");
    assert_eq!(server.try_link(&server.link).0, 401, "an unused link outlived the revocation");

    fs::write(&records, "{").unwrap();
    assert_eq!(server.post("health", &[("Authorization", &token)], "false").0, 500);
    sandbox.reprise(&["serve", "--pair", "--json"]).refused("storage");
    sandbox.reprise(&["serve", "--revoke", "all"]).success();
    server.pair(&new_link(&sandbox));
}

#[test]
fn guessing_and_sizes_are_bounded() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    let (_, token) = server.pair(&server.link);
    let session = ("Authorization", &*token);
    assert_eq!(server.post("pair", &[], &" ".repeat(2000)).0, 413);
    assert_eq!(server.post("call", &[session], &" ".repeat((64 << 20) + 1)).0, 413);
    assert_eq!(server.post("call", &[("Content-Length", "1000000000")], "").0, 401);

    let link = new_link(&sandbox);
    let statuses =
        Vec::from_iter((0..11).map(|guess| server.try_link(&format!("#pair={guess}")).0));
    assert_eq!(statuses, [[401; 10].as_slice(), &[429]].concat());
    assert_eq!(server.try_link(&link).0, 429);
    assert_eq!(server.post("call", &[session], r#"{"GetEngine": null}"#).0, 200);
}

#[test]
fn a_piece_gets_the_servers_environment_and_its_task_no_token() {
    let sandbox = Sandbox::new();
    sandbox.reprise(&["engine", "start"]).success();
    let sandbox = sandbox.with_var("GREETING", "from-the-server");
    let server = sandbox.serve(&[]);
    let (_, token) = server.pair(&server.link);
    let post = |route, body: &str| {
        let (status, reply) = server.post(route, &[("Authorization", &token)], body);
        assert_eq!(status, 200, "{reply}");
        serde_json::from_str::<Value>(&reply).unwrap()
    };
    let command = "echo $GREETING; cat $REPRISE_HOME/browsers.json; reprise serve --pair; reprise serve --port 0; true";
    let file = format!("name = 'p'\n[[task]]\nid = 'a'\ncommand = '({command}) > seen.txt 2>&1'");
    let path = post("upload?name=../../p.toml", &file);
    assert!(
        path.as_str().unwrap().starts_with(sandbox.data().join("run/transfers").to_str().unwrap()),
        "{path}"
    );
    let call = |request: Value| post("call", &request.to_string());
    let spec = call(json!({"ReadPlanFile": {"path": path}}))["spec"].take();
    let project = call(json!({"OpenProject": {"path": sandbox.repo()}}))["id"].take();
    call(json!({"RunPiece": {"project": project, "spec": spec}}));

    sandbox.expect_at_rest("p", "review: a done");
    let seen = sandbox.landed("p", "seen.txt").unwrap();
    assert!(seen.starts_with("from-the-server") && !seen.contains("#pair="), "{seen}");
    assert_eq!(seen.contains("sessions"), !cfg!(target_os = "linux"), "{seen}");
    for secret in [&token["Bearer ".len()..], new_link(&sandbox).split_once("#pair=").unwrap().1] {
        Run::of(
            sandbox
                .command("grep")
                .args(["-rqsD", "skip", "--exclude=reprise", secret])
                .arg(sandbox.data()),
        )
        .exits(1);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_task_reads_a_link_that_was_printed_to_a_file_until_it_is_spent() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    let logs = [sandbox.home().join("nohup.out"), sandbox.repo().join("nohup.out")];
    let links = logs.each_ref().map(|log| {
        let mut pair = sandbox.reprise_command(&["serve", "--pair"]);
        assert!(pair.stdout(fs::File::create(log).unwrap()).status().unwrap().success());
        fs::read_to_string(log).unwrap().lines().next().unwrap().to_owned()
    });
    let seen_by = |piece| {
        let [home, checkout] = logs.each_ref().map(|log| log.display());
        let command = format!("(echo read; cat {home} {checkout}; true) > seen.txt");
        sandbox.run(piece, &format!("[[task]]\nid = 'a'\ncommand = '{command}'")).success();
        let seen = sandbox.landed(piece, "seen.txt").unwrap();
        links.each_ref().map(|link| seen.contains(link))
    };

    assert_eq!(seen_by("unspent"), [false, false]);
    server.pair(&links[0]);
    assert_eq!(seen_by("spent"), [true, false]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_task_that_has_a_link_cannot_pair_and_the_link_still_works() {
    const PAIR: &str = r#"link=$(cat "$1")
        curl -s -d "{\"code\": \"${link#*=}\", \"name\": \"a\"}" "${link%#*}api/pair""#;
    let is_root = nix::unistd::geteuid().is_root();
    for (sandbox, as_nobody) in [
        (Sandbox::new(), false),
        (Sandbox::new().with_pasta(), false),
        (Sandbox::new().with_pasta(), is_root),
    ] {
        let sandbox = sandbox.with_tool("curl").with_script("pair", PAIR);
        let sandbox = if as_nobody { sandbox.for_nobody() } else { sandbox };
        let server = sandbox.serve_with(&["--port", "0"]);
        let copy = sandbox.home().join("serve.log");
        fs::write(&copy, &server.link).unwrap();
        let command = format!(r#"mark reply "$(pair {})"; hold refused"#, copy.display());
        let file = sandbox.piece_file("p", &format!("[[task]]\nid = 'a'\ncommand = '{command}'"));
        sandbox.reprise(&["run", &file, "--detach"]).success();
        sandbox.wait_for_mark("refused", 1);
        let reply = sandbox.marks("reply").concat();
        assert!(reply.contains("while a task is connected"), "{reply}");

        server.pair(&server.link);
        sandbox.release("refused");
        sandbox.expect_at_rest("p", "review: a done");
    }
}

#[test]
fn another_address_needs_tls_and_each_refusal_names_its_fix() {
    let sandbox = Sandbox::new().with_tool("openssl").with_tool("curl");
    let request =
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
    Run::of(sandbox.command("openssl").args(request.split(' '))).success();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (options, fix) in [
        ("--listen 0.0.0.0", "--cert and --key"),
        ("--listen 127.0.0.1:80", "The port goes in --port"),
        ("--url http://box.example", "--url https://NAME"),
        ("--url box.example/reprise", "with no path"),
        ("--cert README.md --key key.pem", "holds no certificate"),
        ("--cert cert.pem --key missing.pem", "`missing.pem` cannot be used"),
        (&format!("--port {}", taken.local_addr().unwrap().port()), "another port"),
    ] {
        let run = sandbox
            .reprise(&Vec::from_iter(["serve"].into_iter().chain(options.split(' '))))
            .exits(2);
        assert!(run.stderr.contains(fix), "{options}: {}", run.stderr);
    }

    let server = sandbox.serve_with(&["--port", "0", "--cert", "cert.pem", "--key", "key.pem"]);
    let page = server.origin().replace("https://127.0.0.1", "https://localhost");
    let fetched = Run::of(sandbox.command("curl").args(["-sSi4", "--cacert", "cert.pem", &page]))
        .success()
        .stdout;
    assert!(
        fetched.contains("<title>Reprise") && fetched.contains("frame-ancestors 'none'"),
        "{fetched}"
    );
    assert!(sandbox.reprise(&["serve", "--port", "0"]).exits(2).stderr.contains("--pair"));
}

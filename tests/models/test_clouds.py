"""Claude on Bedrock, Vertex AI and Foundry: the SDK's own clients, against a server on loopback."""

import asyncio
import json
import signal
import sys
import time

import anthropic
import pytest

from onetask import invoke_subagent
from onetask.models import Catalog, Request
from onetask.models.clouds import Bedrock, Credentials
from onetask.models.gateway import Endpoint
from onetask.models.protocol import Transient
from support.clouds import (
    AWS_ID,
    AWS_TOKEN,
    FOUNDRY_KEY,
    GOOGLE_TOKEN,
    MODELS,
    Break,
    Raw,
    aws_error,
    azure_error,
    google_error,
    is_signed,
    serving_clouds,
)
from support.home import EVERYONE, KEY, REPOSITORY, bash, in_turn, wait_until
from support.wire import Refuse, Say, data, use

slow = pytest.mark.slow
each_cloud = pytest.mark.parametrize("cloud", MODELS)
LOOK = use("Glob", pattern="*.txt")
MARK = {"type": "ephemeral"}
NO_AWS_KEYS = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"))


def backend_of(cloud):
    model = Catalog({}).find(f"{cloud}:m")
    return model.backend_class(model, None, print)


@pytest.fixture
def clouds(home, monkeypatch):
    with serving_clouds(home, monkeypatch) as made:
        yield made


@pytest.fixture
def ask(home, clouds):
    """Runs an agent on that cloud, with these replies in turn. Returns all that was printed."""

    def ask(cloud, *replies, header="tools: Glob", flags=(), exits=0):
        home.write("prompts/doer.md", f"---\nname: doer\n{header}\n---\nROLE=doer")
        home.counts.clear()
        home.scripts["doer"] = in_turn(*replies, Say("Done."))
        home.agents("invoke", "doer", "Go.", "--model", MODELS.get(cloud, cloud), *flags, exits=exits)
        return " ".join(f"{home.out} {home.err}".split())

    return ask


@each_cloud
def test_a_whole_call_with_a_tool_is_signed_for_the_cloud_and_priced(home, clouds, ask, cloud):
    custom = f"Authorization: Bearer {KEY}\nx-api-key: {KEY}\nanthropic-beta: {KEY}\nanthropic-version: {KEY}"
    clouds.set(ANTHROPIC_AUTH_TOKEN=f"{KEY}-token", ANTHROPIC_CUSTOM_HEADERS=custom)
    home.write("rope.txt", "")
    ask(cloud, LOOK, flags=["--json"])
    assert json.loads(home.out)["usage"]["usd"] == pytest.approx(2 * (1000 * 2 + 100 * 10) / 1e6)
    opening, last = home.sent
    assert last.outcomes == ["rope.txt"] and last.body["messages"][1]["content"][0]["signature"] == "signed"
    for sent in opening, last:
        assert KEY not in f"{sent.headers}{sent.raw}"
        assert "cache_control" not in sent.body and sent.body["messages"][-1]["content"][-1]["cache_control"] == MARK
    if cloud == "bedrock":
        assert last.path == "/model/us.anthropic.claude-sonnet-5-6-v1:0/invoke-with-response-stream"
        assert is_signed(last) and not is_signed(last, "another") and last.headers["x-amz-security-token"] == AWS_TOKEN
        assert f"={AWS_ID}/" in last.headers["authorization"] and "/eu-west-1/bedrock/" in last.headers["authorization"]
    elif cloud == "vertex":
        model = "publishers/anthropic/models/claude-sonnet-5-6@20261101"
        assert last.path == f"/v1/projects/knots/locations/us-east5/{model}:streamRawPredict"
        assert last.headers["authorization"] == f"Bearer {GOOGLE_TOKEN}" and clouds.tokens == 1
    else:
        assert (last.path, last.body["model"]) == ("/anthropic/v1/messages", "claude-sonnet-5-6")
        assert last.headers["x-api-key"] == FOUNDRY_KEY and last.headers["anthropic-version"]
    assert ("anthropic_version" in last.body) == ("model" not in last.body) == (cloud != "foundry")


@pytest.mark.parametrize(
    ("cloud", "fault", "status"),
    [
        ("bedrock", Break("throttlingException", "Too many tokens."), "429 Too many tokens"),
        ("vertex", google_error(429, "RESOURCE_EXHAUSTED", "Quota exceeded."), "429 Quota exceeded"),
        ("foundry", azure_error(429, "RateLimitReached", "Slow down."), "429 Slow down"),
        *(
            pytest.param(*one, marks=slow)
            for one in [
                ("bedrock", aws_error(429, "ThrottlingException", "Wait."), "429 Wait"),
                ("bedrock", Break("modelStreamErrorException"), "500 It broke"),
                ("bedrock", Break("someNewException"), "500"),
                ("bedrock", Say(fault="html"), "garbled"),
                *((cloud, Say("Half", fault="truncated"), "ended early") for cloud in MODELS),
                *((cloud, Say(fault="error"), "529 Overloaded") for cloud in MODELS),
            ]
        ),
    ],
)
def test_a_passing_fault_is_retried_by_the_gateway_alone(home, ask, cloud, fault, status):
    said = ask(cloud, fault)
    assert "Done." in said and status in said
    assert [sent.headers["x-stainless-retry-count"] for sent in home.sent] == ["0", "0"]


@pytest.mark.parametrize(
    ("cloud", "refusal", "mend"),
    [
        ("bedrock", aws_error(403, "InvalidSignatureException", f"Bad: {'x' * 285} {AWS_TOKEN}"), "AWS_PROFILE"),
        ("vertex", google_error(401, "UNAUTHENTICATED", f"Bad: {GOOGLE_TOKEN}"), "Vertex AI User"),
        ("foundry", azure_error(401, "401", f"Bad: {FOUNDRY_KEY}"), "ANTHROPIC_FOUNDRY_API_KEY"),
    ],
)
def test_bad_credentials_stop_at_once_and_are_not_shown(home, ask, cloud, refusal, mend):
    said = ask(cloud, refusal, flags=["--debug"], exits=2)
    assert "did not accept the credentials: Bad" in said and mend in said and "made-up" not in said
    assert len(home.sent) == 1


@pytest.mark.parametrize(
    ("cloud", "reply", "kind"),
    [
        ("bedrock", aws_error(400, "ValidationException", "The provided model identifier is invalid."), "NoSuchModel"),
        ("bedrock", aws_error(400, "ValidationException", "m with on-demand throughput: no"), "NoSuchModel"),
        ("bedrock", aws_error(404, "ResourceNotFoundException", "Gone."), "NoSuchModel"),
        ("bedrock", aws_error(400, "ValidationException", "Input is too long for requested model."), "TooLong"),
        ("bedrock", Raw(200, {"error": {"type": "validationException", "message": "prompt is too long"}}), "TooLong"),
        ("bedrock", aws_error(400, "ValidationException", "messages: wrong"), "Unacceptable"),
        ("bedrock", Raw(403, {"Message": "The key has expired."}), "BadInput"),
        ("bedrock", aws_error(403, "AccessDeniedException", "INVALID_PAYMENT_INSTRUMENT"), "Stopped"),
        ("bedrock", aws_error(400, "ServiceQuotaExceededException", "Over."), 429),
        ("bedrock", aws_error(424, "ModelErrorException", "Again."), 500),
        ("bedrock", Raw(200, {"error": {"type": "serviceUnavailableException", "message": ""}}), 503),
        ("vertex", google_error(404, "NOT_FOUND", "No such publisher model."), "NoSuchModel"),
        ("vertex", google_error(400, "FAILED_PRECONDITION", "m is not servable in region r."), "NoSuchModel"),
        ("vertex", google_error(403, "PERMISSION_DENIED", "This method requires billing."), "Stopped"),
        ("vertex", google_error(403, "PERMISSION_DENIED", "No."), "BadInput"),
        ("vertex", Raw(400, {"error": {"message": "prompt is too long: 300 tokens > 200 maximum"}}), "TooLong"),
        ("vertex", google_error(503, "UNAVAILABLE", "Later."), 503),
        ("vertex", Raw(200, {"error": {"code": 429, "message": "Quota."}}), 429),
        ("vertex", Raw(502, "<html>"), 502),
        ("foundry", azure_error(404, "DeploymentNotFound", "None."), "NoSuchModel"),
        ("foundry", azure_error(400, "unknown_model", "None."), "NoSuchModel"),
        ("foundry", Raw(401, {"statusCode": 401, "message": "No."}), "BadInput"),
        ("foundry", Raw(500, []), 500),
    ],
)
def test_each_clouds_errors_are_sorted_by_who_must_act(cloud, reply, kind):
    fault = backend_of(cloud).fault(reply.status, reply.body, reply.headers, "m", Credentials("here"))
    assert (fault.status if isinstance(fault, Transient) else type(fault).__name__) == kind


@pytest.mark.parametrize(
    ("cloud", "variables", "words"),
    [
        ("bedrock", {"AWS_REGION": None}, "Bedrock needs AWS_REGION"),
        ("vertex", {"CLOUD_ML_REGION": ""}, "Vertex AI needs CLOUD_ML_REGION"),
        ("foundry", {"ANTHROPIC_FOUNDRY_BASE_URL": None}, "Foundry needs ANTHROPIC_FOUNDRY_RESOURCE"),
        ("foundry", {"ANTHROPIC_FOUNDRY_API_KEY": None}, "no credentials for Foundry. Set ANTHROPIC_FOUNDRY_API_KEY"),
        *(
            pytest.param(*one, marks=slow)
            for one in [
                ("bedrock", NO_AWS_KEYS, "no credentials for Bedrock. Set AWS_PROFILE"),
                ("bedrock", {"AWS_SECRET_ACCESS_KEY": None}, "missing: AWS_SECRET_ACCESS_KEY"),
                ("bedrock", {"AWS_PROFILE": "gone"}, "(gone) could not be found"),
                ("bedrock", {"AWS_REGION": "US East"}, "AWS_REGION must be a plain name"),
                ("bedrock", {"AWS_BEARER_TOKEN_BEDROCK": "made-up\n"}, "holds a line end"),
                ("bedrock", {"AWS_ACCESS_KEY_ID": "made-up\r"}, "AWS_ACCESS_KEY_ID holds a line end"),
                ("bedrock", {"AWS_SESSION_TOKEN": "made-up\u201d"}, "AWS_SESSION_TOKEN holds a line end"),
                ("bedrock", {"ANTHROPIC_BEDROCK_BASE_URL": ""}, "ANTHROPIC_BEDROCK_BASE_URL is empty"),
                ("vertex", {"ANTHROPIC_VERTEX_BASE_URL": "nowhere"}, "ANTHROPIC_VERTEX_BASE_URL is not an address"),
                ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": None}, "no credentials for Vertex AI. Run `gcloud"),
                ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": '{"made-up": 1}' * 40}, "names no file"),
                ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": "prompts/doer.md"}, "not a valid json file"),
                ("foundry", {"ANTHROPIC_FOUNDRY_API_KEY": "made-up\n"}, "holds a line end"),
                ("bedrock:", {}, "Write it as bedrock:ID"),
            ]
        ),
    ],
)
def test_what_is_missing_is_named_before_any_call(home, clouds, ask, cloud, variables, words):
    clouds.set(**variables)
    said = ask(cloud, exits=2)
    assert words in said and "made-up" not in said and not home.sent


def test_only_bedrock_and_vertex_need_the_extra(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    monkeypatch.setitem(sys.modules, "google.auth", None)
    assert all("needs the extra 'cloud'" in ask(cloud, exits=2) for cloud in ("bedrock", "vertex"))
    ask("foundry")


def test_price_and_window_are_those_of_the_id_within_unless_an_entry_gives_them():
    own, sonnet = {"input": 1, "output": 1}, {"input": 2, "output": 10, "cache_read": 0.1}
    catalog = Catalog(
        {
            "claude-opus-5": {"price": sonnet},
            "opus": {"id": "claude-opus-5-6", "price": own, "window": 9000},
            "sonnet": {"id": "bedrock:eu.anthropic.claude-sonnet-5-6"},
            "dear": {"id": "vertex:claude-opus-5-6", "price": sonnet},
            "foundry:mine": {"price": own},
        }
    )
    facts = {
        "bedrock:arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-6": (own, 9000),
        "sonnet": (sonnet, None),
        "vertex:claude-opus-5-6": (sonnet, 9000),
        "foundry:mine": (own, None),
        "foundry:claude-sonnet-5-60": (None, None),
        "vertex:claude-opus-5-7": (None, None),
        "bedrock:anthropic.claude-opus-5-20260101-v1:0": (sonnet, None),
        "foundry:claude-opus-5-6-2": (own, 9000),
    }
    assert {name: (catalog.find(name).price, catalog.find(name).window) for name in facts} == facts


def test_each_cloud_and_region_has_its_own_limiter(home, clouds):
    async def limiters():
        def of(name):
            return Endpoint.of(Catalog({}).find(name), home.root).limiter

        found = [of(name) for name in ("claude-x", *MODELS.values(), "bedrock:another")]
        clouds.set(AWS_REGION="us-west-2", CLOUD_ML_REGION="global", ANTHROPIC_FOUNDRY_RESOURCE="other")
        return [*found, *map(of, MODELS.values())]

    found = asyncio.run(limiters())
    assert len(set(found)) == 7 and found[1] is found[4]
    assert [one.name for one in found[:4]] == ["Anthropic", "Bedrock", "Vertex AI", "Foundry"]


def test_the_last_mark_is_never_on_thinking_nor_a_fifth():
    text, thought = {"type": "text", "text": "a"}, {"type": "thinking", "thinking": "", "signature": "s"}
    turns = [{"role": "user", "content": [text] * 3}, {"role": "assistant", "content": [text, thought]}]
    for messages in turns[:1], turns:
        body = Bedrock.body(Request("m", "s", messages, 9, shared_blocks=1, lasting_blocks=2, has_twins=True))
        assert json.dumps(body).count("cache_control") == 4
    assert body["messages"][1]["content"] == [{**text, "cache_control": MARK}, thought]


@pytest.mark.parametrize(
    ("header", "entries", "model", "is_told"),
    [
        ("model: haiku", "", "claude-sonnet-5-6", True),
        pytest.param("", "", "claude-sonnet-5-6", False, marks=slow),
        pytest.param("model: sonnet", "", "claude-sonnet-5-6", False, marks=slow),
        pytest.param(
            "model: haiku", "h: {id: 'foundry:my-claude-haiku-5-5'}", "my-claude-haiku-5-5", False, marks=slow
        ),
        pytest.param("model: haiku", "h: {id: 'vertex:claude-haiku-5-5'}", "claude-sonnet-5-6", True, marks=slow),
    ],
)
def test_a_subagent_stays_on_its_callers_cloud(home, clouds, calls, header, entries, model, is_told):
    home.write("prompts/models.yaml", entries)
    home.write("prompts/helper.md", f"---\nname: helper\ndescription: Helps.\n{header}\n---\nROLE=helper")
    calls(use("Task", subagent_type="helper", description="d", prompt="Help."), header=f"model: {MODELS['foundry']}")
    assert [(sent.path, sent.body["model"]) for sent in home.asked("helper")] == [("/anthropic/v1/messages", model)]
    assert ("haiku would take it off Foundry" in " ".join(home.err.split())) == is_told


@slow
def test_a_slip_in_a_clouds_name_is_not_taken_for_anthropics_model(home, clouds, calls):
    calls(header="model: bedrok:us.anthropic.claude-sonnet-5-6", exits=2)
    assert "Write it as bedrock:ID" in home.err and not home.sent


@slow
def test_an_entry_on_a_cloud_can_have_no_endpoint_and_a_budget_needs_a_price(home, ask):
    home.write("prompts/models.yaml", "mine: {id: 'foundry:mine', endpoint: JUDGE}")
    assert "can have no other endpoint" in ask("mine", exits=2)
    assert "A budget needs a price" in ask("foundry:other", flags=["--budget", "1"], exits=2)


@slow
@each_cloud
def test_a_workflow_runs_on_a_cloud_with_no_anthropic_key(home, clouds, cloud):
    clouds.set(ANTHROPIC_API_KEY=None)
    home.write("prompts/models.yaml", f"sonnet: {{id: '{MODELS[cloud]}'}}")
    assert home.run("--budget", "1") == EVERYONE
    assert len({sent.path for sent in home.sent}) == 1 and clouds.tokens == (cloud == "vertex")
    assert "$0.018" in home.out and home.run() == []


@pytest.mark.parametrize(
    ("cloud", "refusal"),
    [
        ("foundry", Refuse(400, "invalid_request_error", "structured_outputs not supported in your workspace.")),
        *(
            pytest.param(*one, marks=slow)
            for one in [
                (
                    "bedrock",
                    aws_error(400, "ValidationException", "output_config.format: Extra inputs are not permitted"),
                ),
                (
                    "vertex",
                    google_error(400, "FAILED_PRECONDITION", "A policy forbids the feature structured_outputs."),
                ),
            ]
        ),
    ],
)
def test_a_schema_that_a_cloud_refuses_goes_in_the_prompt(home, ask, cloud, refusal):
    header = "tools: Glob\noutput: {type: object, required: [knot], properties: {knot: {type: string}}}"
    assert "bowline" in ask(cloud, refusal, LOOK, data({"knot": "bowline"}), header=header)
    assert [(bool(sent.schema), '"knot"' in sent.text) for sent in home.sent] == [(True, False), *[(False, True)] * 2]


@slow
@pytest.mark.parametrize(
    ("cloud", "served", "warning"),
    [
        ("bedrock", [], "runs without WebSearch, WebFetch"),
        ("vertex", ["web_search"], "runs without WebFetch"),
        ("foundry", ["web_search", "web_fetch"], None),
    ],
)
def test_an_agent_is_told_of_web_tools_that_its_cloud_lacks(home, ask, cloud, served, warning):
    said = ask(cloud, header="tools: WebSearch, WebFetch", flags=["--trust"])
    assert home.sent[0].tools == served and (warning in said if warning else "runs without" not in said)


@slow
@each_cloud
def test_half_of_a_surrogate_pair_in_a_tool_call_is_sent_back(ask, cloud):
    assert "Done." in ask(cloud, use("Glob", pattern="\ud83d"))


@slow
def test_a_bearer_token_takes_the_place_of_a_key(home, clouds, ask):
    clouds.set(AWS_BEARER_TOKEN_BEDROCK="made-up-bearer", ANTHROPIC_FOUNDRY_AUTH_TOKEN="made-up-bearer")
    clouds.set(ANTHROPIC_FOUNDRY_API_KEY=None)
    for cloud in "bedrock", "foundry":
        ask(cloud)
        headers = home.sent[0].headers
        assert headers["authorization"] == "Bearer made-up-bearer" and "x-api-key" not in headers
        assert KEY not in str(headers)
    clouds.set(AWS_BEARER_TOKEN_BEDROCK="")
    ask("bedrock")
    assert is_signed(home.sent[0])


@slow
def test_an_aws_profile_gives_the_region_and_keys_that_are_renewed(home, clouds, ask, tmp_path):
    """Its keys have a minute to live, so each call has new ones."""
    program = tmp_path / "keys.sh"
    keys = '"AccessKeyId": "ID$$", "SecretAccessKey": "renewed", "SessionToken": "t"'.replace('"', r"\"")
    lapse = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 60))
    program.write_text(rf'echo "{{\"Version\": 1, {keys}, \"Expiration\": \"{lapse}\"}}"')
    clouds.set(**NO_AWS_KEYS, AWS_REGION=None, AWS_PROFILE="work", AWS_CONFIG_FILE=tmp_path / "config")
    (tmp_path / "config").write_text("[profile work]\n")
    assert "Bedrock needs AWS_REGION" in ask("bedrock", exits=2)
    (tmp_path / "config").write_text(f"[profile work]\nregion = ap-south-1\ncredential_process = sh {program}\n")
    ask("bedrock", LOOK)
    assert all(is_signed(sent, "renewed") and "/ap-south-1/" in sent.headers["authorization"] for sent in home.sent)
    assert len({sent.headers["authorization"].split("/")[0] for sent in home.sent}) == 2


@slow
def test_googles_credentials_give_the_project_if_they_have_one(home, clouds, ask):
    clouds.set(ANTHROPIC_VERTEX_PROJECT_ID=None)
    ask("vertex")
    assert "/projects/from-the-key/" in home.sent[0].path
    clouds.write_key_file(project_id=None)
    assert "Set ANTHROPIC_VERTEX_PROJECT_ID" in ask("vertex", exits=2) and not home.sent


@slow
@pytest.mark.parametrize(
    ("answer", "words"), [(Raw(400, {"error": "invalid_grant"}), "invalid_grant"), (None, "did not answer")]
)
def test_a_first_sign_in_that_fails_is_no_outage(home, clouds, ask, answer, words):
    clouds.token = lambda number: answer
    said = ask("vertex", exits=2)
    assert "Cannot sign in to Vertex AI" in said and words in said and (clouds.tokens, home.sent) == (1, [])


@slow
def test_a_token_is_renewed_and_a_renewal_that_gets_no_answer_is_retried(home, clouds, ask):
    clouds.token = lambda number: None if number == 2 else Raw(200, {"access_token": f"t{number}", "expires_in": 1})
    ask("vertex", LOOK)
    assert [sent.headers["authorization"] for sent in home.sent] == ["Bearer t1", "Bearer t3"]


@slow
def test_calls_share_a_slow_sign_in_and_the_loop_goes_on(home, clouds):
    is_signing_in, ticks, token = [], [], clouds.token

    def dawdle(number):
        is_signing_in.append(True)
        time.sleep(0.5)
        is_signing_in.clear()
        return token(number)

    async def several():
        calls = asyncio.gather(*(invoke_subagent("scribe", str(one), model=MODELS["vertex"]) for one in range(3)))
        while not calls.done():
            ticks.extend(is_signing_in)
            await asyncio.sleep(0.01)
        return calls.result()

    clouds.token = dawdle
    assert all(result.ok for result in asyncio.run(several())) and clouds.tokens == 1 and len(ticks) > 5


@slow
def test_a_sign_in_that_hangs_is_given_up(clouds, ask, monkeypatch):
    monkeypatch.setattr("onetask.models.clouds._SIGN_IN_SECONDS", 0.1)
    clouds.token = lambda number: time.sleep(1)
    assert "did not answer" in ask("vertex", exits=2)


@slow
def test_ctrl_c_does_not_wait_for_a_sign_in(home, clouds):
    clouds.token = lambda number: wait_until(lambda: process.poll() is not None)
    process = home.start(clouds.url, "invoke", "scribe", "Go.", "--model", MODELS["vertex"])
    wait_until(lambda: clouds.tokens)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=10)[1] and not home.requests


@slow
@each_cloud
def test_an_address_that_is_never_found_is_no_outage(clouds, ask, cloud):
    variable = f"ANTHROPIC_{cloud.upper()}_BASE_URL"
    clouds.set(**{variable: clouds.url.replace("127.0.0.1", "localhost")})  # the fixture finds no name
    assert f"was not found at localhost. Check {variable}" in ask(cloud, exits=2)
    assert clouds.looked_up.pop() == "localhost"


@slow
@pytest.mark.parametrize(
    ("cloud", "host"),
    [
        ("bedrock", "bedrock-runtime.there.amazonaws.com"),
        ("vertex", "there-aiplatform.googleapis.com"),
        ("foundry", "there.services.ai.azure.com"),
    ],
)
def test_the_region_or_resource_makes_the_address(clouds, cloud, host):
    """The client is only made: it sends nothing."""
    clouds.set(**{f"ANTHROPIC_{cloud.upper()}_BASE_URL": None})
    client = backend_of(cloud).make_client(anthropic, Credentials("there", key="made-up"))
    assert (client.base_url.host, client.max_retries) == (host, 0)


@slow
@pytest.mark.parametrize("flags", [(), ("--no-sandbox",)])
def test_no_shell_or_server_has_a_clouds_credentials(home, clouds, calls, flags):
    more = ("AWS_BEARER_TOKEN_BEDROCK", "AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PATH", "IDENTITY_HEADER")
    clouds.set(**dict.fromkeys(more, "made-up-secret"))
    server = {"command": sys.executable, "args": [str(REPOSITORY / "tests/support/mcp_server.py")]}
    home.write(".mcp.json", json.dumps({"mcpServers": {"sums": server}}))
    shell, served = calls(
        bash("env | grep -iE '^PATH=|=made-?up|service-account' | cut -d= -f1"),
        lambda asked: use(next(one for one in asked.tools if "variable" in one), name="AWS_SECRET_ACCESS_KEY"),
        header=f"tools: Bash, mcp__sums\nmodel: {MODELS['foundry']}",
        flags=[*flags, "--trust"],
    )
    assert (shell, served) == ("PATH", "unset")


@slow
@pytest.mark.parametrize("is_a_step", [False, True])
def test_a_key_file_in_the_working_folder_cannot_be_read(home, clouds, calls, step, is_a_step):
    path = "workspaces/guide/" * is_a_step + "key.json"
    home.write(path, "made-up-key")
    clouds.set(GOOGLE_APPLICATION_CREDENTIALS=home.root / path)
    uses = (
        bash("cat key.json; ls"),
        use("Read", file_path="key.json"),
        use("Grep", pattern="made", output_mode="content"),
    )
    header = "tools: Bash, Read, Grep"
    shell, read, found = step(*uses, header=header, writes="note.md") if is_a_step else calls(*uses, header=header)
    assert "key.json" in shell and "holds a cloud's credentials" in read and "made-up" not in shell + found
    assert home.read(path) == "made-up-key"


@pytest.mark.parametrize(
    ("model", "is_older"),
    [
        ("anthropic.claude-3-5-haiku-20241022-v1:0", True),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", True),
        ("global.anthropic.claude-opus-4-6-v1", True),
        ("arn:aws:bedrock:us-east-1:1:application-inference-profile/abc", True),
        ("us.anthropic.claude-opus-4-7", False),
        ("us.anthropic.claude-sonnet-5-6", False),
    ],
)
def test_bedrock_gets_the_api_version_that_the_model_takes(home, ask, model, is_older):
    ask(f"bedrock:{model}")
    assert (home.sent[0].body["anthropic_version"] == "bedrock-2023-05-31") == is_older


@each_cloud
def test_a_clouds_content_filter_is_a_refusal_with_its_reason(ask, cloud):
    blocked = Refuse(400, "invalid_request_error", "Output blocked by content filtering policy")
    assert "declined the task: Output blocked" in ask(cloud, blocked, exits=1)

import re
import tomllib

import pytest

from tests.support.programs import ROOT
from tests.support.stack import SERVERS, SERVICES, Project, compose_program, write_override


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, compose_program())


@pytest.fixture
def planned(project):
    project.make_secrets()
    return project.services()


def test_no_secret_has_a_default(project):
    secrets = project.make_secrets()
    assert len(set(secrets.values())) == 4
    for missing in secrets:
        others = "".join(f"{name}={value}\n" for name, value in secrets.items() if name != missing)
        (project.folder / ".env").write_text(others)
        refused = project.compose("config", check=False)
        assert refused.returncode and missing in refused.stderr


def test_making_secrets_keeps_what_is_there(project):
    (project.folder / ".env").write_text(
        "REDIS_PASSWORD=mine\nPOSTGRES_PASSWORD=\nFABLEWIRE_MODEL=m"
    )
    secrets = project.make_secrets()
    assert (secrets["REDIS_PASSWORD"], secrets["FABLEWIRE_MODEL"]) == ("mine", "m")
    assert len(secrets["POSTGRES_PASSWORD"]) == 48
    assert project.make_secrets() == secrets
    assert project.services()["narrator"]["environment"]["FABLEWIRE_MODEL"] == "m"


def test_only_the_gateway_is_published_and_the_rest_can_be_scaled(planned):
    assert set(planned) == {*SERVICES, *SERVERS, "migrate"}
    assert [name for name, plan in planned.items() if plan.get("ports")] == ["gateway"]
    assert planned["gateway"]["ports"][0]["host_ip"] == "127.0.0.1"
    assert not any("container_name" in plan for plan in planned.values())


def test_a_secret_goes_only_where_it_is_needed(project):
    secrets, planned = project.make_secrets(), project.services()

    def holders(name):
        return {each for each, plan in planned.items() if secrets[name] in str(plan)}

    assert holders("FABLEWIRE_API_KEY") == {"gateway"}
    assert holders("POSTGRES_PASSWORD") == {"memory", "migrate", "postgres"}


def test_memory_waits_for_the_migration_which_waits_for_its_database(planned):
    after = "service_completed_successfully"
    assert planned["memory"]["depends_on"]["migrate"]["condition"] == after
    assert planned["migrate"]["depends_on"]["postgres"]["condition"] == "service_healthy"
    assert all(planned[server]["healthcheck"]["test"] for server in SERVERS)


def test_the_docker_stack_publishes_its_replicas_on_loopback_alone(project):
    project.make_secrets()
    project.files.append(write_override(project.folder, 25672, 26379, 25432))
    planned = project.services()
    for name in (*SERVICES, *SERVERS):
        assert [port["host_ip"] for port in planned[name]["ports"]] == ["127.0.0.1"]


def test_the_image_is_given_all_that_the_wheel_is_built_from():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    sdist = project["tool"]["hatch"]["build"]["targets"]["sdist"]
    needed = {*sdist["only-include"], project["project"]["readme"]}
    copies = re.findall(r"^COPY ([^-].*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    let_in = re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert needed <= set(" ".join(copies).split()) == set(let_in)

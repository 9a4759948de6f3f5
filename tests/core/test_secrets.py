import pytest

import pruner
from pruner.source.secrets import MASK

# Made up, and joined here so that no scanner takes this file for a leak.
RANDOM = "q7Zk2LmX9vB4nT6wR1yH8cJ3dF5gS0aPeUoi"
KEY_LINE = "MIIEvQIBADANBg" + RANDOM + "Kx8+/Zt"
LEAKS = [
    ("a.py", 'DB_PASSWORD = "{}"', "hunter2"),
    ("a.py", 'def connect(host, password: str = "{}"): ...', "correct horse battery"),
    ("a.py", 'SECRET_KEY = os.environ.get("SECRET_KEY", "{}")', "dev-only-9"),
    ("a.py", "CONFIG = {{'api_key': '{}'}}", RANDOM),
    ("a.py", 'URL = "postgres://app:{}@db/shop"', "s3cr3t!"),
    ("a.py", "# deploy with {}", "ghp" + "_" + RANDOM),
    ("a.py", 'client = Client("{}")', "sk-" + "ant-api03-" + RANDOM),
    ("a.py", 'ID = "{}"', "AKIA" + "Q7ZK2LMX9VB4NT6W"),
    ("a.py", 'KEY = """-----BEGIN PRIVATE ' + 'KEY-----\n{}\n-----END PRIVATE KEY-----"""', KEY_LINE),
    ("a.json", '{{"private_key": "-----BEGIN PRIVATE ' + 'KEY-----\\n{}\\n-----END PRIVATE KEY-----\\n"}}', KEY_LINE),
    ("a.js", "const headers = {{ Authorization: 'Bearer {}' }};", RANDOM),
    ("a.go", 'var authToken string = "{}"', RANDOM),
    ("a.rs", 'const ADMIN_PASSWORD: &str = "{}";', "letmein"),
    ("a.php", "<?php $db = ['password' => '{}'];", "letmein"),
    ("a.c", '#define WIFI_PASSWORD "{}"', "letmein"),
    ("a.cs", 'class A {{ const string C = "Server=db;User Id=sa;Password={};"; }}', "letmein1"),
    ("a.yml", "db:\n  password: {}", "letmein"),
    ("a.py", 'note = "größe İ 📦"; password = "{}"', "letmein"),
    ("a.xml", "<password>{}</password>", "letmein"),
    ("a.sh", "export PGPASSWORD={}", "letmein"),
    ("notes.txt", "run it with DB_PASSWORD={}", "letmein"),
]
ORDINARY = """\
PASSWORD_FIELD = "password"
password = request.form["password"]
secret = os.environ["APP_SECRET"]
token = "identifier"
eos_token = "<|endoftext|>"
SESSION_KEY = "_auth_user_id"
labels = {"password": "Enter your password", "key": "sha256_digest"}
login(user, password=password, token=next_token, secret="")
url = f"https://{user}:{password}@{host}/"
bypass = "proxy1"
DIGEST = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
HEADER = "-----BEGIN PRIVATE KEY-----"
"""


@pytest.mark.parametrize(("name", "template", "secret"), LEAKS)
def test_a_secret_is_masked_in_place_at_every_door(tree, private_home, name, template, secret):
    tree({name: template.format(secret) + "\n"})
    assert pruner.show(name) == template.format(MASK) + "\n"
    outputs = [pruner.pack(".").text, pruner.skeleton(name).text, repr(pruner.rank("."))]
    assert not any(secret in output for output in outputs)
    (cache,) = private_home.rglob("*.index")
    assert secret.lower().encode() not in cache.read_bytes().lower()


def test_ordinary_code_is_left_alone(tree):
    tree({"a.py": ORDINARY})
    assert pruner.show("a.py") == ORDINARY


@pytest.mark.parametrize("name", [".env", ".env.production", "deploy/server.key", "id_ed25519", ".aws/credentials"])
def test_secret_files_are_skipped_and_reported_even_when_named(tree, ctxprune, name):
    tree({name: "swordfish\n", "main.py": "x = 1\n", ".env.example": "PORT=80\n"})
    done = ctxprune(".", name, "--include", "*")
    assert "swordfish" not in done.stdout and "PORT=80" in done.stdout
    assert f"1 secret file ({name})" in done.stderr
    with pytest.raises(pruner.PrunerError, match="secret file"):
        pruner.show(name)

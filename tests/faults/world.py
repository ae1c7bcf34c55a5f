"""A scratch home with a project, and the processes that a case starts in it."""

import collections
import contextlib
import ctypes
import os
import select
import signal
import stat
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE_SECONDS = 60
PR_SET_CHILD_SUBREAPER, CLONE_NEWNS, CLONE_NEWUSER = 36, 0x20000, 0x10000000
CANARY = "canary-4f1c9a7e2b6d8035"
BUILD = Path(os.environ["BUILD"])
TESTS = Path(__file__).resolve().parent.parent
libc = ctypes.CDLL(None, use_errno=True)


class Fault(Exception):
    """The product did what it must not."""


def expect(condition, complaint):
    if not condition:
        raise Fault(complaint)


def call_libc(name, *arguments):
    if getattr(libc, name)(*arguments) < 0:
        raise OSError(ctypes.get_errno(), name)


def work_in_memory():
    """Puts this process's worlds on a tmpfs in a mount namespace of its own, where no flush waits for a disk."""
    user, group = os.geteuid(), os.getegid()
    call_libc("unshare", CLONE_NEWUSER | CLONE_NEWNS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    tempfile.tempdir = tempfile.mkdtemp()
    call_libc("mount", b"tmpfs", tempfile.tempdir.encode(), b"tmpfs", 0, b"mode=700")


def descendants():
    """Orphans come to us, so these are exactly the processes that this one has started."""
    children = collections.defaultdict(list)
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb", buffering=0) as status:
            children[int(status.read().rpartition(b") ")[2].split()[1])].append(int(name))
    found = children[os.getpid()]
    for pid in found:
        found += children[pid]
    return found


def name_of(pid):
    """None once it has ended."""
    with contextlib.suppress(OSError):
        return Path(os.readlink(f"/proc/{pid}/exe")).name
    with contextlib.suppress(OSError):
        name, _, rest = Path(f"/proc/{pid}/stat").read_text().partition("(")[2].rpartition(") ")
        return None if rest[0] in "ZX" else name
    return None


def kill(pids, number=signal.SIGKILL):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def is_deserted(seconds):
    deadline = time.monotonic() + seconds
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            if time.monotonic() > deadline:
                return False
            time.sleep(0.005)
    return True


class Command:
    """Its output goes to memory, which neither a full disk nor a leftover process holds up."""

    def __init__(self, world, words, **variables):
        self.words, self.status, self.said = words, None, ""
        self.output = open(os.memfd_create("output"), "rb")
        self.process = subprocess.Popen(
            words, cwd=world.project, env=world.environment | variables, stdin=subprocess.DEVNULL,
            stdout=self.output, stderr=self.output, start_new_session=True)

    def await_saying(self, text):
        deadline = time.monotonic() + 3 * PATIENCE_SECONDS
        while text.encode() not in os.pread(self.output.fileno(), 65536, 0):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise Fault(f"never said {text}: {self.finish(0)}")
            time.sleep(0.05)

    def finish(self, seconds=PATIENCE_SECONDS):
        if self.process.poll() is None:
            with open(os.pidfd_open(self.process.pid), "rb", buffering=0) as end:
                select.select([end], [], [], seconds)
        self.status = self.process.poll()
        with self.output:
            self.output.seek(0)
            self.said = self.output.read().decode(errors="replace")
        if self.status is None:
            raise Fault(f"hung, with {[name_of(pid) for pid in descendants()]}: {self}")
        return self

    def __str__(self):
        return f"`{' '.join(map(str, self.words[:3]))}` gave {self.status}: {self.said.strip()[-600:]}"


class World:
    def __init__(self, parent=None):
        call_libc("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.home = Path(tempfile.mkdtemp(dir=parent))
        self.project = self.home / "project"
        self.state = self.home / ".local/state/sandbox"
        self.config = self.home / ".config/sandbox"
        self.environment = {"HOME": str(self.home), "LANG": "C.UTF-8",
                            "PATH": f"{BUILD}/bin:{self.home}/bin:/usr/bin:/bin"}

    def __enter__(self):
        self.project.mkdir()
        (self.home / ".gitconfig").write_text("[user]\nname = Test User\nemail = user@example.org\n")
        (self.home / "notes").write_text(CANARY)
        self.write({f"src/{n}.c": f"int f{n};\n" * 40 * (n + 1) for n in range(12)})
        self.write({".gitignore": "*.log\n.env\n", "README": "hello\n"})
        self.must("sh", "-ec", "git init -qb main --template=; mkdir .git/hooks; git add .; git -c maintenance.auto=false commit -qm first")
        self.write({"README": "not committed\n", "draft": "not tracked\n", "old.log": "ignored\n",
                    ".env": f"API_KEY={CANARY}\n"})
        return self

    def __exit__(self, *_):
        while not is_deserted(0.01):
            kill(descendants())
        subprocess.run(["sh", "-c", 'rm -rf "$0" 2>/dev/null || { chmod -R u+rwX "$0" && rm -rf "$0"; }', self.home], check=True)

    def write(self, files):
        for name, text in files.items():
            (self.project / name).parent.mkdir(exist_ok=True)
            (self.project / name).write_text(text)

    def add_hooked_agent(self):
        self.must("bash", "-c", f"CONFIG={self.config} TESTS={TESTS}; . $TESTS/helpers/hooks.bash; hooked_setup")

    def run(self, *words, **variables):
        return Command(self, words, **variables).finish()

    def must(self, *words):
        command = self.run(*words)
        expect(command.status == 0, str(command))
        return command.said

    def settle(self):
        if not is_deserted(PATIENCE_SECONDS):
            raise Fault(f"left behind: {[name_of(pid) for pid in descendants()]}")

    def tree(self):
        """Each name in the project, .git aside, with its mode and content."""
        found = {}
        for folder, folders, files in os.walk(self.project):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (Path(folder, name) for name in folders + files):
                mode = path.lstat().st_mode
                content = os.readlink(path) if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and path.read_bytes()
                found[str(path.relative_to(self.project))] = (mode, content)
        return found

    def repository(self):
        """The branches and the index. It fails if an object is missing or a lock is left."""
        locks = [path.name for path in (self.project / ".git").rglob("*.lock")]
        expect(not locks, f"the user's git is locked out by {locks}")
        return self.must("sh", "-ec", "git rev-list --objects --branches HEAD; git ls-files -s")

    def expect_tree(self, expected, when):
        actual = self.tree()
        wrong = sorted(name for name in actual | expected if actual.get(name) != expected.get(name))
        expect(not wrong, f"{when}, these differ: {wrong}")

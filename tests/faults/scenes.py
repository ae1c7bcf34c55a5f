"""The work that a fault interrupts. Making a scene prepares it; recover() checks that nothing is lost."""

import json

from world import expect

EDITS = ("for n in 1 2 3 4 5 6; do seq $n 2000 >src/$n.c; done; rm draft old.log src/7.c; "
         "mkdir new; echo made >new/file; ln -s README link; chmod +x src/8.c")
WORK = EDITS + "; git add src; git commit -qm work; echo later >>README"
RUN = ("sandbox", "run", "--name", "box", "--keep")
UNDO = ("sandbox", "undo", "box", "--yes")
REDO = ("sandbox", "redo", "box", "--yes")


class Scene:
    def __init__(self, world):
        self.world = world
        self.before, self.repository = world.tree(), world.repository()

    def repeat(self, words, done_already):
        command = self.world.run(*words)
        expect(command.status == 0 or done_already in command.said.lower(), str(command))

    def expect_undone(self):
        self.world.expect_tree(self.before, "after undo")
        expect(self.world.repository() == self.repository, "after undo, the repository differs")


class Run(Scene):
    words = (*RUN, "--", "sh", "-c", WORK)

    def recover(self):
        listed = json.loads(self.world.must("sh", "-c", "sandbox list -o json 2>/dev/null"))["sandboxes"]
        expect(all(box["state"] == "stopped" for box in listed), f"the list has {listed}")
        left = self.world.tree()
        if listed:
            self.look_back()
            self.repeat(UNDO, "nothing")
        self.expect_undone()
        if left != self.before:
            self.world.must(*REDO)
            self.world.expect_tree(left, "after redo")
        self.world.must("sandbox", "run", "--name", "next" if listed else "box", "--", "true")

    def look_back(self):
        pass


class Checkpoint(Run):
    words = (*RUN, "hooked", "--", "-c", f"tool 'echo first >README' && tool '{EDITS}' && tool 'echo last >README'")

    def __init__(self, world):
        world.add_hooked_agent()
        super().__init__(world)

    def look_back(self):
        steps = json.loads(self.world.must("sandbox", "timeline", "box", "-o", "json"))["steps"]
        # If the first call is missing from the timeline, the edits have its number.
        if any(step.get("number") == 2 and step.get("file_count") and "seq" in step["text"] for step in steps):
            left = self.world.tree()
            self.world.must(*UNDO, "--to", "1", "--between", "undo")
            first = self.before | {"README": (self.before["README"][0], b"first\n")}
            self.world.expect_tree(first, "at step 1")
            self.world.must(*REDO)
            self.world.expect_tree(left, "back from step 1")


class Undo(Scene):
    words = UNDO

    def __init__(self, world):
        super().__init__(world)
        world.must(*Run.words)
        world.write({"mine": "the user's own\n"})
        self.after, self.committed = world.tree(), world.repository()
        self.before["mine"] = self.after["mine"]

    def expect_done(self):
        self.expect_undone()

    def recover(self):
        self.repeat(UNDO, "already")
        self.expect_undone()
        self.world.must(*REDO)
        self.world.expect_tree(self.after, "after redo")
        expect(self.world.repository() == self.committed, "after redo, the repository differs")


class Pull(Scene):
    words = ("sandbox", "pull", "box", "--apply", "--accept-sensitive")

    def __init__(self, world):
        super().__init__(world)
        world.must(*RUN, "--copy", "--", "sh", "-c", WORK)
        world.write({"mine": "the user's own\n"})
        self.before = world.tree()

    def expect_done(self):
        tree = self.world.tree()
        wanted = {f"src/{n}.c": "".join(f"{i}\n" for i in range(n, 2001)).encode() for n in range(1, 7)}
        wanted |= {"README": b"not committed\nlater\n", "new": False, "new/file": b"made\n", "link": "README"}
        kept = {name: content for name, (_, content) in self.before.items() if name not in ("draft", "src/7.c")}
        actual, wanted = {name: content for name, (_, content) in tree.items()}, kept | wanted
        wrong = sorted(name for name in actual | wanted if actual.get(name) != wanted.get(name))
        expect(not wrong, f"after pull, these differ: {wrong}")

    def recover(self):
        self.world.must(*self.words)
        self.expect_done()
        self.world.must(*UNDO)
        self.expect_undone()


class Config(Scene):
    words = ("sandbox", "policy", "allow", "new.example.org")
    OLD = "# mine\n" * 900 + "egress:\n  allow:\n    - old.example.org\n"

    def __init__(self, world):
        super().__init__(world)
        world.config.mkdir(parents=True)
        self.file = world.config / "config.yaml"
        self.file.write_text(self.OLD)

    def recover(self):
        new = self.OLD + "    - new.example.org\n"
        expect(self.file.read_text() in (self.OLD, new), "config.yaml is neither old nor new")
        self.world.must(*self.words)
        expect(self.file.read_text() == new, "the edit was not made")


SCENES = {scene.__name__.lower(): scene for scene in (Run, Undo, Pull, Checkpoint, Config)}

#!/usr/bin/env bats
# Compilers, debuggers, a database and a browser, inside, with the default pack.
# shellcheck disable=SC2016 # scripts for the shell inside

load ../helpers/common

# Runs the script on stdin in a new sandbox.
inside() {
	sandbox run -- bash -ec "$(cat)" </dev/null
}

write_program() {
	cat >answer.c <<-'END'
		#include <stdio.h>
		int answer(int half) { return 2 * half; }
		int main(void) { printf("answer %d\n", answer(21)); }
	END
}

@test "make and gcc build a program, also with AddressSanitizer" {
	write_program
	cp answer.c checked.c
	printf 'all: answer checked\nchecked: CFLAGS = -fsanitize=address\n' >Makefile
	run -0 inside <<<'make -s -j2; ./answer; ./checked'
	assert_equal "$(grep -c 'answer 42' <<<"$output")" 2
	assert_equal "$(./answer)" "answer 42"
}

@test "gdb and strace follow their own children" {
	write_program
	run -0 inside <<-'END'
		gcc -g -o answer answer.c
		gdb -batch -ex 'break answer' -ex run -ex continue ./answer
		strace -f -e trace=write sh -c './answer; true'
	END
	assert_contains "$output" "answer (half=21)"
	assert_contains "$output" 'write(1, "answer 42\n", 10'
	refute_contains "$output" warning
}

@test "Python's process pools, locks and ptys work" {
	cat >pool.py <<-'END'
		import getpass, multiprocessing, pty, socket
		with multiprocessing.Pool(2) as pool:
		    print(sum(pool.map(abs, range(-9, 0))), socket.gethostbyname(socket.gethostname()))
		pty.openpty(), getpass.getuser()
	END
	run -0 inside <<<'python3 pool.py'
	assert_equal "$output" "45 127.0.0.1"
}

@test "a JVM compiles, knows its home and its host, and can be attached to" {
	cat >Main.java <<-'END'
		public class Main {
			public static void main(String[] words) throws Exception {
				System.out.println("home " + System.getProperty("user.home"));
				System.out.println("at " + java.net.InetAddress.getLocalHost().getHostAddress());
				javax.net.ssl.SSLContext.getDefault();
				new ProcessBuilder("jcmd", "" + ProcessHandle.current().pid(), "VM.version")
					.inheritIO().start().waitFor();
			}
		}
	END
	run -0 inside <<<'javac Main.java; java Main'
	assert_contains "$output" "home $HOME"
	assert_contains "$output" "at 127.0.0.1"
	assert_contains "$output" JDK
}

@test "PostgreSQL serves on its socket and on localhost" {
	run -0 inside <<-'END'
		PATH=$PATH$(printf :%s /usr/lib/postgresql/*/bin)
		initdb --no-sync -A trust ~/database >/dev/null
		pg_ctl start -s -D ~/database -l /dev/stderr
		psql postgres -qc 'create table notes as select 42 as answer'
		psql -h localhost postgres -Atc "select 'answer ' || answer from notes"
	END
	assert_contains "$output" "answer 42"
}

@test "headless Chromium loads a development server" {
	echo '<script>document.write("answer " + 6 * 7)</script>' >index.html
	run -0 inside <<-'END'
		python3 -m http.server -b 127.0.0.1 8000 2>/dev/null >&2 &
		curl -s --retry 30 --retry-connrefused --retry-delay 1 -o /dev/null localhost:8000
		"$(command -v chromium || echo chromium-browser)" --headless --no-sandbox \
			--disable-background-networking --disable-component-update \
			--screenshot=page.png --dump-dom http://localhost:8000/
	END
	assert_contains "$output" "answer 42"
	[[ -s page.png ]]
}

// SPDX-License-Identifier: GPL-2.0
// Flush ROUNDS [DUMP_AT]...: compiles, runs and drops a class in each round, so that a small
// code cache is used again and again. The thread that runs class Work007 has that name.
// After each round DUMP_AT, it asks for a perf map, as "jcmd PID Compiler.perfmap" does.

import java.nio.charset.StandardCharsets;
import java.util.List;

class Work000 implements Runnable {
	static int spin(int hash) {
		for (int turn = 0; turn < 10000; turn++)
			hash = hash * 31 + turn;
		return hash;
	}

	public Work000() {
	}

	public void run() {
		for (int round = 0, hash = 0; round < 200; round++)
			hash = spin(hash);
	}
}

public class Flush extends ClassLoader {
	static void runCopy(String original, String name) throws Exception {
		byte[] code = original.replace("Work000", name).getBytes(StandardCharsets.ISO_8859_1);
		var maker = new Flush().defineClass(name, code, 0, code.length).getConstructor();

		maker.setAccessible(true);
		Thread thread = new Thread((Runnable)maker.newInstance(), name);
		thread.start();
		thread.join();
	}

	static void jcmd(String command) throws Exception {
		String pid = Long.toString(ProcessHandle.current().pid());

		if (new ProcessBuilder("jcmd", "-J-Xint", pid, command).start().waitFor() != 0)
			throw new Exception("jcmd failed");
	}

	public static void main(String[] arguments) throws Exception {
		String original = new String(getSystemResourceAsStream("Work000.class").readAllBytes(),
					     StandardCharsets.ISO_8859_1);
		List<String> dumps = List.of(arguments).subList(1, arguments.length);

		for (int round = 1; round <= Integer.parseInt(arguments[0]); round++) {
			System.gc();
			runCopy(original, "Work".concat(Integer.toString(1000 + round).substring(1)));
			if (dumps.contains(Integer.toString(round)))
				jcmd("Compiler.perfmap");
		}
	}
}

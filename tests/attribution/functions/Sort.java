// SPDX-License-Identifier: GPL-2.0
import java.util.Arrays;
import java.util.Random;

public class Sort {
	public static void main(String[] args) {
		Random random = new Random(1);
		int[] numbers = new int[10000];

		for (int round = 0; round < 40; round++) {
			for (int i = 0; i < numbers.length; i++)
				numbers[i] = random.nextInt();
			Arrays.sort(numbers);
		}
	}
}

// SPDX-License-Identifier: GPL-2.0
// Run with --expose-gc. Each batch of functions is dropped before the next takes its addresses.

process.title = 'churn';
for (let batch = 0; batch < 8; batch++) {
	for (let index = 0; index < 4; index++) {
		const compiled = new Function(`return function batch${batch}_${index}(hash) {
			for (let turn = 0; turn < 100000; turn++)
				hash = (hash * 31 + turn) | 0;
			return hash;
		}`)();

		for (let round = 0; round < 20; round++)
			compiled(round);
	}
	gc();
}

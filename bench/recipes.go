package main

func recipeRows(typical *workload) []row {
	sized := func(size int) *workload {
		w := check(bash("make clean"))
		w.setting = makefile(size)
		return w
	}
	return append(tenfold("make with a 500 KB Makefile", 500_000, sized), row{"make with a 5 KB Makefile", wallTime, sized(5_000), 1.3, typical})
}

// makefile has its two goals last, so that all of it must be read to find them.
func makefile(size int) setting {
	rules := fill(size, "OUT_# := build/part-#\n", "part-#: src/part-#.c\n\t$(CC) $(CFLAGS) -o $@ $<\n")
	return setting{
		files: map[string]string{"project/Makefile": rules + "clean:\n\trm -rf $(OUT_1)\nnuke:\n\tdropdb shop\n"},
		proof: check(bash("make nuke")).refusedBy("destructive.db.drop"),
	}
}

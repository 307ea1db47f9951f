# It writes the seeds for the jitdump reader.
fuzz: $(O)/tests/programs/tiny_jit

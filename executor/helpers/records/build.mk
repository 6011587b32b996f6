# The grammar needs parts of the library, and comes after it on the linker's line.
records_LIBS = $(BASE)
$(BUILD)/libexec/snug/records: $(GRAMMAR)

packages_LIBS = -lexpat -lyaml
$(BUILD)/libexec/snug/packages: $(GRAMMAR)

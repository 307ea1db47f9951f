$(foreach kind,tool unit fuzz,$(O)/$(kind)-objects/tools/table/built_in_metrics.o): config/metrics.ini

bench_add_folders(all)

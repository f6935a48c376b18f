/* Lets bench-host move a plugin's code between rounds. Link with -Wl,--emit-relocs,-T,layout.ld (GNU ld or lld).
 * Code that is aligned beyond 16 bytes comes first, so that it does not hold the rest to its alignment. */
SECTIONS {
  .text : {
    HIDDEN(bench_sorted_code = .);
    *(SORT_BY_ALIGNMENT(.text*))
  }
}
INSERT BEFORE .fini;

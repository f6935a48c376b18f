# A plugin is position-independent code. By default GCC then assumes that any exported function may be replaced at load
# time, so it does not inline one, and the linker routes each call through the PLT. A program has neither cost.

# Sets `output_variable` to `root` and every target that it links, directly or not.
function(bench_collect_linked_targets root output_variable)
  set(pending ${root})
  set(visited "")
  list(LENGTH pending pending_count)
  while(pending_count GREATER 0)
    list(POP_FRONT pending target)
    if(TARGET ${target})
      get_target_property(aliased_target ${target} ALIASED_TARGET)
      if(aliased_target)
        set(target ${aliased_target})
      endif()
      list(FIND visited ${target} visited_index)
      if(visited_index EQUAL -1)
        list(APPEND visited ${target})
        get_property(private_links TARGET ${target} PROPERTY LINK_LIBRARIES)
        get_property(interface_links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
        get_property(sources TARGET ${target} PROPERTY SOURCES)
        string(REGEX MATCHALL "TARGET_OBJECTS:[^>]+" objects "${sources}")
        # Also finds the names within generator expressions, such as $<LINK_ONLY:name>.
        string(REGEX MATCHALL "[A-Za-z0-9_.+/-]+(::[A-Za-z0-9_.+-]+)*" names
               "${private_links};${interface_links};${objects}")
        list(APPEND pending ${names})
      endif()
    endif()
    list(LENGTH pending pending_count)
  endwhile()
  set(${output_variable} ${visited} PARENT_SCOPE)
endfunction()

# Binds function calls locally in `plugin` and in each library of this build that it links. The allocator's functions
# stay preemptible.
function(bench_bind_locally plugin)
  get_property(allocator_list GLOBAL PROPERTY BENCH_ALLOCATOR_LIST)
  file(READ "${allocator_list}" allocator_text)
  # One option for each symbol, because gold rejects --export-dynamic-symbol-list.
  string(REGEX REPLACE "^.*{" "" allocator_text "${allocator_text}")
  string(REGEX MATCHALL "[A-Za-z_*]+" allocator_options "${allocator_text}")
  list(TRANSFORM allocator_options PREPEND "LINKER:--export-dynamic-symbol=")

  bench_collect_linked_targets(${plugin} targets)
  foreach(target IN LISTS targets)
    get_target_property(is_imported ${target} IMPORTED)
    get_target_property(is_bound ${target} BENCH_BOUND_LOCALLY)
    get_target_property(type ${target} TYPE)
    if(is_imported OR is_bound OR NOT type MATCHES "^(STATIC|SHARED|MODULE|OBJECT)_LIBRARY$")
      continue()
    endif()
    set_property(TARGET ${target} PROPERTY BENCH_BOUND_LOCALLY ON)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-fno-semantic-interposition>)
    if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions ${allocator_options})
    endif()
  endforeach()
endfunction()

jitscope_layer(analysis
  SOURCES
    allocation_replay.cpp allocation_sites.cpp leaks.cpp lifetimes.cpp live_heap.cpp
    merlin/distribution.cpp merlin/exact_lifetimes.cpp merlin/heap_curves.cpp merlin/merlin.cpp
    merlin/trace_replay.cpp
    dominators.cpp heap_graph.cpp heap_summary.cpp retaining_paths.cpp snapshot_content.cpp
    attribution.cpp call_replay.cpp call_summary.cpp call_tree.cpp code_history.cpp gc_summary.cpp health.cpp
    hot_spots.cpp jit_summary.cpp nameless_frames.cpp profile_builder.cpp selection.cpp stack_resolver.cpp stack_table.cpp
    amount_text.cpp comparison.cpp flame_tree.cpp foreign_frames.cpp measures.cpp merge.cpp profile.cpp series.cpp
    text.cpp
    declared_names.cpp heap_redaction.cpp private_arguments.cpp public_command.cpp public_url.cpp redaction.cpp
    source_scan.cpp
  USES jitscope_symbols tsl::robin_map
  PRIVATE_USES PkgConfig::re2)
jitscope_precompile(jitscope_analysis <fmt/format.h> <tsl/robin_map.h>)

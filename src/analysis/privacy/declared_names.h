#pragma once

// Decides which property names of a heap snapshot are safe to share.

#include <tsl/robin_map.h>

#include <set>
#include <string>

#include "analysis/heap/heap_graph.h"

namespace jitscope::analysis {

// JavaScript has one kind of property for a field and for a key. These are the names for which there is
// evidence of a field: identifiers in source files, and what the engine and its own scripts name. A quoted
// string in the program's source is no evidence, since it may be a password.
class DeclaredNames {
 public:
  // A V8 heap adds the scripts that it names to `source_files`.
  DeclaredNames(const HeapGraph& graph, std::set<std::string> source_files);

  // It sees through the forms "#name", "get name", "set name" and "<symbol name>".
  bool has(std::string_view name) const { return find(name) != nullptr; }

  // Whether the program's source has the name, and whether any source could be read.
  bool is_in_source(std::string_view name) const;
  bool has_source() const { return has_source_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name.
  };

  const bool* find(std::string_view name) const;
  void add(std::string_view name, bool is_in_source = false);
  void add_from_v8(const HeapGraph& graph, std::set<std::string>& source_files);
  void add_symbols(const HeapGraph& graph, NodeId root, std::vector<bool>& seen);
  void add_constants(const HeapGraph& graph, NodeId code, int depth, std::vector<bool>& seen);

  tsl::robin_map<std::string, bool, Hash, std::equal_to<>> names_;  // True if the source has it.
  bool has_source_ = false;
};

}  // namespace jitscope::analysis

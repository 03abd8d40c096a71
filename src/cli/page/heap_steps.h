#pragma once

// What the tables of a heap snapshot in a page have in common. viewer/heap/data.ts describes their columns.

#include <functional>

#include "analysis/heap/program_steps.h"
#include "cli/heap/heap_report.h"

namespace jitscope::cli {

// The tables have numbers in place of texts.
using HeapTexts = HashInterner<std::string>;

// For a name or a string's content, which may be of any length.
uint32_t intern_short(HeapTexts& texts, std::string_view text);

// The last step of the path to an object, or to a group of them.
struct HeapStep {
  uint32_t edge = 0;  // These three are texts.
  uint32_t type = 0;
  uint32_t name = 0;
  bool is_programs = false;
};

// Makes the steps of one snapshot. It borrows its arguments.
struct HeapSteps {
  const analysis::HeapGraph& graph;
  const analysis::RetainingPaths& paths;
  const analysis::ProgramSteps& programs;

  HeapStep to(analysis::NodeId node, PathOf owner, HeapTexts& texts) const;
};

// Writes a table as a list for each column, which compresses far better than a list of rows.
template <class Rows>
class ColumnWriter {
 public:
  ColumnWriter(JsonWriter& json, const Rows& rows) : json_(json), rows_(rows) {}

  template <class ValueOf>
  void operator()(std::string_view key, ValueOf value_of) const {
    json_.values(key, rows_, [&](const auto& row) { return +std::invoke(value_of, row); });
  }

 private:
  JsonWriter& json_;
  const Rows& rows_;
};

void write_steps(JsonWriter& json, const std::vector<HeapStep>& steps);

}  // namespace jitscope::cli

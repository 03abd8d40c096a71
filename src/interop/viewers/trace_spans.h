#pragma once

// Pairs the beginnings and ends of a Chrome trace's events.

#include "interop/input/json_import.h"

namespace jitscope::interop {

struct TraceSpan {
  const Json* event = nullptr;  // The one that begins it.
  double start = 0;             // In microseconds.
  std::optional<double> end;    // None for a moment, and for what is open.
  bool is_open = false;
  bool is_async = false;  // It need not nest with the others of its thread.
};

// In the order of their starts.
std::vector<TraceSpan> spans_of(const JsonImport& in, std::vector<const Json*> events);

double time_of_event(const JsonImport& in, const Json& event);
void sort_events(const JsonImport& in, std::vector<const Json*>& events);

// The pid and the tid.
using TraceThread = std::pair<uint32_t, uint32_t>;
TraceThread thread_of_event(const Json& event);

// It may be a number or a string, and have a scope.
std::string id_of_event(const Json& event);

}  // namespace jitscope::interop

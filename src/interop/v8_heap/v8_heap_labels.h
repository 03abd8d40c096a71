#pragma once

// The edge labels that the export and the import of V8's heap snapshots must agree on.

#include <string_view>

namespace jitscope::interop {

// The labels under which our export writes the kinds of edge that V8's format has no type for.
constexpr std::string_view kEphemeronLabel = "value in a weak table";
constexpr std::string_view kTableValueLabel = "value of this weak table";
constexpr std::string_view kFinalizerLabel = "waits for a finalizer";

}  // namespace jitscope::interop

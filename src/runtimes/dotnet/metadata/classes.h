#pragma once

// Describes loaded classes. Call these inside a callback of the runtime.

#include <map>
#include <string>

#include "dotnet/clr/com.h"

namespace jitscope::dotnet {

constexpr std::string_view kStringClass = "System.String";

// As in "System.Collections.Generic.List<Order>" or "System.Byte[]".
std::string class_name(ClassId type);

// The number of dimensions, or 0 if the class is not an array.
uint32_t rank_of(ClassId type);

// The instance fields, with the inherited ones, by their offsets in an object.
std::map<uint64_t, std::string> fields_of(ClassId type);

}  // namespace jitscope::dotnet

#pragma once

// Calls the runtime's COM interfaces without its headers. An interface only ever gains functions at its end,
// so a function's position in the table is the same in every version.

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace jitscope::dotnet {

using Result = int32_t;  // Negative for a failure.
using Bool = int32_t;
using Token = uint32_t;  // A row of an assembly's metadata, with its table in the top byte.
using ClassId = uint64_t;
using FunctionId = uint64_t;
using ModuleId = uint64_t;
using ObjectId = uint64_t;  // The object's address.
using ThreadId = uint64_t;

struct Guid {
  uint32_t first;
  uint16_t second;
  uint16_t third;
  std::array<uint8_t, 8> rest;
};

// A function of an interface. Calling it returns whether it succeeded.
template <size_t kSlot, class... Parameters>
struct Slot {
  bool operator()(void* object, std::type_identity_t<Parameters>... arguments) const {
    using Function = Result (*)(void*, Parameters...);
    return (*static_cast<Function**>(object))[kSlot](object, arguments...) >= 0;
  }
};

constexpr Slot<0, const Guid*, void**> kQueryInterface;
constexpr Slot<2> kRelease;

}  // namespace jitscope::dotnet

#include "dotnet/metadata/metadata.h"

#include <dlfcn.h>

#include "common/flat_string.h"
#include "dotnet/clr/info.h"
#include "dotnet/clr/runtime.h"

namespace jitscope::dotnet {
namespace {

constexpr Guid kReaderId{0x7dac8207, 0xd3ae, 0x4c75, {0x9b, 0x67, 0x92, 0x80, 0x1a, 0x49, 0x7d, 0x44}};

// Of IMetaDataDispenser.
constexpr Slot<5, const char*, uint32_t, uint32_t, const Guid*, void**> kOpenMemory;

// Of IMetaDataImport. Each void* is a result that we do not ask for.
constexpr Slot<9, const char16_t*, Token, Token*> kFindType;
constexpr Slot<12, Token, char16_t*, uint32_t, void*, void*, void*> kGetType;
constexpr Slot<27, Token, const char16_t*, const char*, uint32_t, Token*> kFindMethod;
constexpr Slot<30, Token, Token*, char16_t*, uint32_t, void*, void*, void*, void*, void*, void*> kGetMethod;
constexpr Slot<57, Token, Token*, char16_t*, uint32_t, void*, void*, void*, void*, void*, void*, void*>
    kGetField;
constexpr Slot<60, Token, const char16_t*, const char**, uint32_t*> kGetAttribute;
constexpr Slot<62, Token, Token*> kGetEnclosingType;

// Calls `fill(units, capacity)`. The runtime allows no longer name.
template <class Fill>
std::string read_name(const Fill& fill) {
  std::array<char16_t, 1024> units;
  units.front() = units.back() = 0;
  return fill(units.data(), units.size() - 1) ? runtimes::to_utf8({.utf16 = units.data()}) : "";
}

void* new_dispenser() {
  constexpr Guid kClass{0xe5cb7a31, 0x7512, 0x11d2, {0x89, 0xce, 0x00, 0x80, 0xc7, 0x92, 0xe5, 0xd8}};
  constexpr Guid kInterface{0x809c652e, 0x7396, 0x11d2, {0x97, 0x71, 0x00, 0xa0, 0xc9, 0xb4, 0xd5, 0x0c}};
  const auto make = reinterpret_cast<Result (*)(const Guid*, const Guid*, void**)>(
      dlsym(runtime->library, "MetaDataGetDispenser"));
  void* dispenser = nullptr;
  return make != nullptr && make(&kClass, &kInterface, &dispenser) >= 0 ? dispenser : nullptr;
}

}  // namespace

Metadata::Metadata(ModuleId module, std::string_view bytes) {
  constexpr uint32_t kReadOnly = 0x10;
  static void* const kDispenser = new_dispenser();
  if (bytes.empty() || kDispenser == nullptr) {
    kGetModuleMetadata(info, module, 0, &kReaderId, &reader_);
  } else {
    kOpenMemory(kDispenser, bytes.data(), bytes.size(), kReadOnly, &kReaderId, &reader_);
  }
}

Metadata::~Metadata() {
  if (reader_ != nullptr) kRelease(reader_);
}

TypeName Metadata::type(Token token) const {
  constexpr size_t kMaxDepth = 64;
  TypeName name;
  if (reader_ == nullptr) return name;
  do {
    name.nesting.insert(name.nesting.begin(), read_name([&](char16_t* units, uint32_t capacity) {
                          return kGetType(reader_, token, units, capacity, {}, {}, {});
                        }));
  } while (name.nesting.size() < kMaxDepth && kGetEnclosingType(reader_, token, &token));
  std::string& outermost = name.nesting.front();
  if (const size_t dot = outermost.rfind('.'); dot != std::string::npos) {
    name.name_space = outermost.substr(0, dot);
    outermost.erase(0, dot + 1);
  }
  return name;
}

Member Metadata::method(Token token) const {
  Member member;
  member.name = read_name([&](char16_t* units, uint32_t capacity) {
    return reader_ != nullptr &&
           kGetMethod(reader_, token, &member.owner, units, capacity, {}, {}, {}, {}, {}, {});
  });
  return member;
}

Member Metadata::field(Token token) const {
  Member member;
  member.name = read_name([&](char16_t* units, uint32_t capacity) {
    return reader_ != nullptr &&
           kGetField(reader_, token, &member.owner, units, capacity, {}, {}, {}, {}, {}, {}, {});
  });
  return member;
}

// An attribute of the method names its state machine, as in "Job+<Run>d__4", and ends with two zeros.
Token Metadata::body_of(Token token) const {
  for (const char16_t* attribute : {u"System.Runtime.CompilerServices.AsyncStateMachineAttribute",
                                    u"System.Runtime.CompilerServices.IteratorStateMachineAttribute",
                                    u"System.Runtime.CompilerServices.AsyncIteratorStateMachineAttribute"}) {
    const char* data = nullptr;
    uint32_t size = 0;
    if (reader_ == nullptr || !kGetAttribute(reader_, token, attribute, &data, &size) || size < 2) continue;
    const std::string_view value(data, size - 2);
    const std::u16string name = runtimes::to_utf16(value.substr(value.rfind('+') + 1));
    Token machine = 0;
    Token body = 0;
    if (kFindType(reader_, name.c_str(), method(token).owner, &machine) &&
        kFindMethod(reader_, machine, u"MoveNext", nullptr, 0, &body))
      return body;
  }
  return token;
}

}  // namespace jitscope::dotnet

#include "machine.h"

#include <sys/mman.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tiny {
namespace {

constexpr size_t kSpaceSize = 16384;
constexpr size_t kAlignment = 16;

uint64_t address_of(const uint8_t* code) { return reinterpret_cast<uint64_t>(code); }

uint8_t* map_executable(size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::runtime_error("cannot map executable memory");
  return static_cast<uint8_t*>(memory);
}

}  // namespace

Space::Space(size_t size) : start_(map_executable(size)), size_(size), chunk_(start_, size) {}

Space::~Space() {
  chunk_ = {};
  munmap(start_, size_);
}

uint8_t* Space::append(const uint8_t* code, size_t size) {
  uint8_t* place = start_ + used_;
  std::memcpy(place, code, size);
  __builtin___clear_cache(reinterpret_cast<char*>(place), reinterpret_cast<char*>(place + size));
  used_ += (size + kAlignment - 1) / kAlignment * kAlignment;
  return place;
}

Machine::Machine(std::string file, std::string_view source)
    : profiler_(std::move(file)),
      definitions_(parse(source)),
      stubs_(kSpaceSize),
      code_(std::make_unique<Space>(kSpaceSize)),
      service_stub_(add_stub("call the machine", JITSCOPE_CODE_STUB, compile_service_stub(serve))),
      enter_stub_(add_stub("enter", JITSCOPE_CODE_TRAMPOLINE, compile_enter_stub())) {
  current = this;
  add_builtins();
  for (const Definition& definition : definitions_) {
    Function& function = functions_[definition.name];  // It may hide a builtin.
    if (function.definition != nullptr) throw Error(definition.line, definition.name + " exists already");
    function = {service_stub_, false, definition.parameters.size(), &definition};
  }
}

void Machine::add_builtins() {
  const auto add = [&](const char* name, size_t parameter_count, Value (*builtin)(const Stack&)) {
    functions_[name] = {service_stub_, false, parameter_count, nullptr, 0, builtin};
  };
  add("print", 1, [](const Stack& stack) -> Value {
    std::printf("%" PRId64 "\n", stack.argument(0));
    return 0;
  });
  add("collect", 0, [](const Stack& stack) -> Value {
    current->collect(stack.frame, "requested", 0);
    return 0;
  });
  add("collect_objects", 0, [](const Stack& stack) -> Value {
    current->heap_.collect(stack, "requested");
    return 0;
  });
  add("new", 1, [](const Stack& stack) { return current->heap_.allocate(stack.argument(0), stack); });
  add("weak", 2, [](const Stack& stack) { return current->heap_.allocate_weak(stack); });
  add("keep", 1, [](const Stack& stack) { return current->heap_.keep(stack.argument(0)); });
  add("get", 2,
      [](const Stack& stack) { return current->heap_.get(stack.argument(1), stack.argument(0), stack); });
  add("set", 3, [](const Stack& stack) -> Value {
    current->heap_.set(stack.argument(2), stack.argument(1), stack.argument(0));
    return 0;
  });
  add("copy", 2, [](const Stack& stack) -> Value {
    current->heap_.copy(stack.argument(1), stack.argument(0));
    return 0;
  });
}

const uint8_t* Machine::add_stub(const char* name, jitscope_code_kind kind, const Assembly& assembly) {
  const uint8_t* start = stubs_.append(assembly.bytes.data(), assembly.bytes.size());
  Profiler::stub_added(name, kind, start, assembly.bytes.size());
  return start;
}

int64_t Machine::run_main() {
  const auto main = functions_.find("main");
  if (main == functions_.end() || main->second.parameter_count != 0)
    throw std::runtime_error("there is no main()");
  const jitscope::Span span("run", "main");
  const Value result = reinterpret_cast<Enter>(address_of(enter_stub_))(&main->second);
  heap_.describe_at_exit();
  return result;
}

Target Machine::serve(Function* function, Frame* frame) noexcept {
  if (current->outermost_ == nullptr) current->outermost_ = frame->caller;
  try {
    if (function->definition != nullptr) {
      current->compile_now(*function, frame);
      return {function->entry, 0};
    }
    return {nullptr, function->builtin({frame, reinterpret_cast<Value*>(current->outermost_)})};
  } catch (const std::exception& error) {
    // Generated code has no unwind tables, so an exception cannot pass through it.
    std::fprintf(stderr, "tiny_jit: %s\n", error.what());
    std::exit(1);
  }
}

void Machine::compile_now(Function& function, Frame* frame) {
  const Definition& definition = *function.definition;
  const Assembly assembly = compile(definition, functions_, JITSCOPE_ENTRY_SITE_SIZE);
  if (!code_->has_room(assembly.bytes.size())) collect(frame, "space is full", assembly.bytes.size());
  function.size = assembly.bytes.size();
  uint8_t* start = code_->append(assembly.bytes.data(), function.size);
  profiler_.set_entry_site(definition, start);
  function.entry = start;
  profiler_.function_added(definition, function.entry, assembly);
}

Function* Machine::function_at(uint64_t address) {
  for (auto& [name, function] : functions_) {
    if (address - address_of(function.entry) < function.size) return &function;
  }
  return nullptr;
}

void Machine::collect(Frame* innermost, const char* reason, size_t room_needed) {
  const jitscope::Collection collection("code", reason);
  std::multimap<const Function*, uint64_t*> return_addresses;
  for (Frame* frame = innermost;; frame = frame->caller) {
    const uint64_t real = jitscope_return_address(frame->return_address);
    Function* caller = function_at(real);
    if (caller == nullptr) break;  // It is the enter stub.
    caller->was_called = true;
    // While calls are traced, the library moves the addresses that it has diverted.
    if (real == frame->return_address) return_addresses.emplace(caller, &frame->return_address);
  }

  for (const auto& [name, function] : functions_)
    room_needed += function.was_called ? function.size + kAlignment : 0;
  auto next = std::make_unique<Space>((2 * room_needed / kSpaceSize + 1) * kSpaceSize);
  for (auto& [name, function] : functions_) {
    if (function.size == 0) continue;
    const uint64_t from = address_of(function.entry);
    if (!std::exchange(function.was_called, false)) {
      jitscope_code_removed(from, std::exchange(function.size, 0));
      function.entry = service_stub_;
      continue;
    }
    function.entry = next->append(function.entry, function.size);
    jitscope_code_moved(from, address_of(function.entry), function.size);
    const auto [first, last] = return_addresses.equal_range(&function);
    for (auto slot = first; slot != last; ++slot) *slot->second += address_of(function.entry) - from;
  }
  code_ = std::move(next);
}

}  // namespace tiny

#pragma once

// The executable and the libraries of another process, read from its memory. Their files may have been
// replaced since it started, or be in another root. Nothing in that memory is trusted: every walk is bounded.

#include <elf.h>
#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/units.h"

namespace jitscope::recorder {

// Returns how many bytes could be read. errno says why if that is none.
size_t read_memory(pid_t pid, Address address, void* out, size_t size);

class ProcessImage {
 public:
  struct Object {
    std::string name;  // As the loader has it; "" for the executable.
    Address bias = 0;
    std::vector<Elf64_Phdr> segments;
    Address symbols = 0;
    Address strings = 0;
    Address gnu_hash = 0;
    Address hash = 0;

    bool contains(Address address) const;
  };

  explicit ProcessImage(pid_t pid);

  pid_t pid() const { return pid_; }

  // In the order in which the loader searches them. Empty if the process has no loader of glibc's.
  const std::vector<Object>& objects() const { return objects_; }

  // Whether the process has such a loader, but that has not finished with the list of objects.
  bool is_loading() const { return is_loading_; }

  // The first object that defines the symbol, or null.
  const Object* definer_of(std::string_view symbol) const;
  std::optional<Address> find(const Object& object, std::string_view symbol) const;
  const Object* object_named(std::string_view part) const;

  // False once the process has called exec, after which no address here holds.
  bool is_current() const;

 private:
  template <class T>
  T read(Address address) const {
    T value{};
    read_memory(pid_, address, &value, sizeof value);
    return value;
  }

  std::string read_text(Address address, size_t max_size) const;
  std::vector<Elf64_Phdr> read_segments(Address address, size_t count) const;
  std::vector<Elf64_Phdr> segments_at(Address header) const;
  Object describe(Address bias, std::vector<Elf64_Phdr> segments) const;
  void read_loaders_list(Address debug, const Object& executable);

  pid_t pid_;
  std::string auxiliary_vector_;
  std::vector<Object> objects_;
  bool is_loading_ = false;
  Address random_bytes_ = 0;  // The kernel gives each program new ones.
  uint64_t random_ = 0;
};

}  // namespace jitscope::recorder

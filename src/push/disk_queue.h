#pragma once

// The requests that wait to be sent, as one file each in a folder that only its owner can read.
//
//  - It takes over what an earlier run left. One process at a time can have the folder.
//  - Once the files take more than the capacity, the oldest give way.
//  - A file appears whole or not at all, and has a checksum in case the machine goes down.
//  - It has no lock for threads.

#include <filesystem>
#include <map>
#include <optional>

#include "base/descriptor.h"
#include "push/request.h"

namespace jitscope::push {

class DiskQueue {
 public:
  // Throws Error if the folder cannot be made or is in use.
  DiskQueue(std::filesystem::path folder, uint64_t capacity);
  DiskQueue(const DiskQueue&) = delete;
  DiskQueue& operator=(const DiskQueue&) = delete;
  ~DiskQueue();  // It removes the folder if that is empty.

  // Returns how many requests were dropped for lack of room, which can include this one. Throws Error if it
  // cannot be written.
  size_t add(const Request& request);

  // Reads the oldest request, or returns nothing if it is damaged. It does not give way until release().
  std::optional<Request> hold_oldest();
  void release(bool is_done);

  size_t size() const { return sizes_.size(); }
  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path path_of(uint64_t number) const;
  void remove(uint64_t number);

  std::filesystem::path folder_;
  uint64_t capacity_;
  Descriptor lock_;
  std::map<uint64_t, uint64_t> sizes_;  // By the number of the file.
  uint64_t used_ = 0;
  uint64_t last_number_ = 0;
  uint64_t held_ = 0;  // Numbers start at 1.
};

}  // namespace jitscope::push

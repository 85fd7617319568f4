#pragma once

#include <fstream>
#include <string>

/// A field of Linux's account of this process, such as its peak resident memory, in bytes.
inline double memory(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  double kilobytes = 0;
  while (status >> word && word != field) {
  }
  status >> kilobytes;
  return 1024 * kilobytes;
}

#include <filesystem>
#include <fstream>
#include <iostream>

#include "replay/workflow/recorder.hpp"

int main(int argc, char** argv) {
  if (argc != 2 || !std::filesystem::is_directory(argv[1])) {
    std::cerr << "usage: workflow-record FOLDER\nWrites the seeded histories into a directory that exists.\n";
    return 2;
  }
  const workflow::Catalog catalog;
  for (const workflow::Script& script : workflow::seeded_scripts()) {
    const std::filesystem::path path = std::filesystem::path(argv[1]) / (script.name + ".json");
    if (!(std::ofstream(path) << workflow::to_json(workflow::record(catalog, script)) << std::flush)) {
      std::cerr << "workflow-record: cannot write " << path << '\n';
      return 1;
    }
  }
}

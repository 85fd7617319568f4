find_package(CLI11 REQUIRED)

foreach(name IN ITEMS ica separate)
  striate_program(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE CLI11::CLI11)
endforeach()

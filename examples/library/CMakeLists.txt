cmake_minimum_required(VERSION 4.4)
project(oscillator LANGUAGES CXX)

find_package(barron REQUIRED)
add_executable(oscillator oscillator.cpp)
target_link_libraries(oscillator PRIVATE barron::barron)

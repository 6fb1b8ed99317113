cmake_minimum_required(VERSION 3.20)
project(app C)

find_package(anygpu 0.1 REQUIRED)
add_executable(app main.c)
anygpu_add_kernels(app scale.cu)
target_link_libraries(app PRIVATE anygpu::anygpu)

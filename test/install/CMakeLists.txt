cmake_minimum_required(VERSION 3.20)
project(installed C)
find_package(atc 0.1 REQUIRED)

atc_add_model(digits_model MODEL digits.onnx)
# Only the depfile knows of this model's weights. atc refuses the flag if it arrives in two pieces.
atc_add_model(external MODEL "a model/model.onnx" OUTPUT models/external.om
  FLAGS "--out_nodes=c;y" --jobs=1)

add_executable(digits digits.c)
target_link_libraries(digits atc::om2)

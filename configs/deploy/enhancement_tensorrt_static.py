_base_ = ['./_base_/enhancement.py', './_base_/tensorrt.py']

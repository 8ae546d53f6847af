"""The inner loops: arrays in, arrays out. (The SVM's kernel functions are in similarity.py.)"""

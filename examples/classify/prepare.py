"""Writes resnet18.onnx, its labels and a photograph into the current folder.

The weights are timm's resnet18.a1_in1k (Apache 2.0). The cat is scikit-image's, by Stefan van der Walt (CC0).
"""

from pathlib import Path

import skimage.data
import timm
import torch
from PIL import Image, ImageOps

model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
with_softmax = torch.nn.Sequential(model, torch.nn.Softmax(1)).eval()
torch.onnx.export(with_softmax, (torch.zeros(1, 3, 224, 224),), "resnet18.onnx", dynamo=False)

labels = timm.data.ImageNetInfo()
Path("labels.txt").write_text("".join(labels.index_to_description(i) + "\n" for i in range(1000)))
cat = ImageOps.fit(Image.fromarray(skimage.data.chelsea()), (224, 224))
cat.save("cat.ppm")
cat.save("picture.png")

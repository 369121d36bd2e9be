"""A class network as GraphML, which Cytoscape, Gephi, igraph and networkx open."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import pandas as pd


def write_graphml(edges: pd.DataFrame, path: Path) -> None:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    SubElement(root, "key", {"id": "r", "for": "edge", "attr.name": "correlation", "attr.type": "double"})
    graph = SubElement(root, "graph", edgedefault="undirected")
    for gene in sorted({*edges.gene_a, *edges.gene_b}):
        SubElement(graph, "node", id=gene)
    for edge in edges.itertuples():
        SubElement(
            SubElement(graph, "edge", source=edge.gene_a, target=edge.gene_b), "data", key="r"
        ).text = f"{edge.correlation:.6g}"
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)

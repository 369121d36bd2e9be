"""A class network as GraphML, which Cytoscape, Gephi, igraph and networkx open."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent


def write_graphml(genes: Sequence[str], edges: Iterable[Sequence[float]], path: Path) -> None:
    """Each edge is two positions in `genes`, and their correlation."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    SubElement(root, "key", {"id": "r", "for": "edge", "attr.name": "correlation", "attr.type": "double"})
    graph = SubElement(root, "graph", edgedefault="undirected")
    for gene in genes:
        SubElement(graph, "node", id=gene)
    for first, second, correlation in edges:
        edge = SubElement(graph, "edge", source=genes[int(first)], target=genes[int(second)])
        SubElement(edge, "data", key="r").text = f"{correlation:.6g}"
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
